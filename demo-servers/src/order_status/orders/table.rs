//! One reading of an export.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::sheet::{self, Column, quote};

const NUMBER: Column = Column {
    name: "order number",
    headings: &[
        "订单号",
        "订单编号",
        "订单号码",
        "Order No",
        "Order Number",
        "order_id",
        "订单ID",
        "Order #",
    ],
};

const STATUS: Column =
    Column { name: "status", headings: &["订单状态", "Order Status", "状态", "Status"] };

/// Orders by number.
pub(super) struct Table(HashMap<u32, Order>);

struct Order {
    status: Arc<str>,
    row: u32,
}

impl Table {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let mut orders = HashMap::new();
        // A million orders share a handful of statuses.
        let mut statuses = HashSet::<Arc<str>>::new();
        sheet::for_each_row(bytes, [NUMBER, STATUS], |row, [number, status]| {
            let number = order_number(number)?;
            let status = statuses.get(status).cloned().unwrap_or_else(|| {
                let status = Arc::from(status);
                statuses.insert(Arc::clone(&status));
                status
            });
            // An export may well have a row for each item of an order.
            let first =
                orders.entry(number).or_insert_with(|| Order { status: Arc::clone(&status), row });
            ensure!(
                first.status == status,
                "order {number:08} is {} here but {} in row {}",
                quote(&status),
                quote(&first.status),
                first.row
            );
            Ok(())
        })?;
        Ok(Self(orders))
    }

    pub(super) fn status(&self, number: u32) -> Option<String> {
        self.0.get(&number).map(|order| order.status.to_string())
    }
}

/// Read as a number, so that 05070601 is still found after a spreadsheet dropped its zero.
fn order_number(cell: &str) -> Result<u32> {
    ensure!(
        !sheet::is_rounded(cell),
        "the order number {} has lost digits: format the column as text and export again",
        quote(cell)
    );
    match sheet::whole_number(cell) {
        Some(number @ ..100_000_000) => Ok(number),
        _ => bail!("the order number {} is not eight digits", quote(cell)),
    }
}
