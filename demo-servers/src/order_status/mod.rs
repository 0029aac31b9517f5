//! Looks up the status of an order.

use mcp_runtime::tool;

/// 根据订单号查询订单状态
#[tool(name = "queryOrderStatus", rename_all = "camelCase", read_only)]
pub fn query_order_status(
    /// 订单号,格式为8位数字,比如：25070601
    #[param(pattern = "^[0-9]{8}$")]
    order_no: &str,
) -> String {
    let status = include_str!("samples.csv")
        .lines()
        .find_map(|row| row.strip_prefix(order_no)?.strip_prefix(','));
    format!("订单号：{order_no}，订单状态：{}", status.unwrap_or("未知"))
}
