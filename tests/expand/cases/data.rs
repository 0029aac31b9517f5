#[data(crate = renamed)]
#[serde(rename_all = "camelCase")]
struct Filter {
    least_stars: u8,
}
