//! Looks up the status of an order.

mod orders;

use mcp_runtime::{tool, toolbox};
pub use orders::Orders;

#[toolbox]
impl Orders {
    /// 根据订单号查询订单状态
    #[tool(name = "queryOrderStatus", rename_all = "camelCase", read_only, open_world = false)]
    pub fn query_order_status(
        &self,
        #[param(description = "订单号,格式为8位数字,比如：25070601", pattern = "^[0-9]{8}$")]
        order_no: &str,
    ) -> anyhow::Result<String> {
        let status = self.status(order_no)?.unwrap_or("未知".into());
        Ok(format!("订单号：{order_no}，订单状态：{status}"))
    }
}
