#[derive(
    renamed::serde::Serialize,
    renamed::serde::Deserialize,
    renamed::schemars::JsonSchema
)]
#[serde(crate = "renamed::serde")]
#[schemars(crate = "renamed::schemars")]
#[serde(rename_all = "camelCase")]
struct Filter {
    least_stars: u8,
}
