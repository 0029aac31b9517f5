//! Where the orders come from.

mod export;
mod table;

use std::path::{self, Path};
use std::sync::Arc;

use anyhow::Result;

use self::export::Export;
use self::table::Table;

/// A shop's orders.
pub struct Orders(Source);

enum Source {
    Samples(Arc<Table>),
    Export(Export),
}

impl Orders {
    /// The orders in a CSV export, which is read again whenever it changes; without one, three
    /// samples.
    ///
    /// # Errors
    ///
    /// If the export is missing or broken.
    pub fn open(export: Option<&Path>) -> Result<Self> {
        let Some(path) = export else {
            let samples = Table::parse(include_bytes!("samples.csv"))?;
            return Ok(Self(Source::Samples(Arc::new(samples))));
        };
        let export = Export::new(path::absolute(path)?);
        export.table()?;
        Ok(Self(Source::Export(export)))
    }

    /// The status of an order, or `None` if the shop has no such order.
    pub(super) fn status(&self, order_no: &str) -> Result<Option<String>> {
        let table = match &self.0 {
            Source::Samples(table) => table,
            Source::Export(export) => &export.table()?,
        };
        Ok(table.status(order_no.parse()?))
    }
}
