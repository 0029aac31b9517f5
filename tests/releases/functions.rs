//! Two releases of a server, as their author writes them, through the binary `release-server`.

use expect_test::expect;

use crate::release::{Format, changes, command};

const FORMATS: [Format; 2] = [Format::Versioned, Format::Unversioned];

#[test]
fn additions_aliases_and_wording_pass() {
    for format in FORMATS {
        assert_eq!(changes(format, "first", "first"), "", "{format:?}");
        assert_eq!(changes(format, "first", "compatible"), "", "{format:?}");
    }
}

#[test]
fn each_break_is_named() {
    expect![[r#"
        tool `find`: argument `words`: gone
        tool `find`: argument `tone`: no longer takes "warm"
        tool `find`: argument `limit`: `maximum` was 100, is 50
        tool `find`: argument `text`: now required
        tool `find`: result field `[].title`: its type was string, is string or null
        tool `find`: result field `[].year`: `maximum` was 65535, is 4294967295
        tool `find`: result field `[].pages`: gone
        tool `find`: no longer read-only
        tool `draw`: argument `shape.label`: now required in the variant "circle"
        tool `draw`: argument `shape.label`: gone in the variant "square"
        tool `draw`: argument `id`: `format` was unset, is "uuid"
        tool `draw`: argument `scale`: its type was number, is integer
        tool `ping`: gone
        resource `shop://hours`: gone
        resource `book://{isbn}{?page}`: gone
        prompt `review`: argument `title`: gone
        prompt `review`: argument `mood`: now required"#]]
    .assert_eq(&changes(Format::Versioned, "first", "breaking"));
}

#[test]
fn each_break_is_named_from_an_unversioned_listing() {
    expect![[r#"
        tool `find`: argument `words`: gone
        tool `find`: argument `tone`: no longer takes "warm"
        tool `find`: argument `limit`: `maximum` was 100, is 50
        tool `find`: argument `text`: now required
        tool `find`: result field `[].title`: its type was string, is string or null
        tool `find`: result field `[].year`: `maximum` was 65535, is unset
        tool `find`: result field `[].pages`: gone
        tool `find`: no longer read-only
        tool `draw`: argument `shape.label`: now required in the variant "circle"
        tool `draw`: argument `shape.label`: gone in the variant "square"
        tool `draw`: argument `id`: cannot tell whether this breaks a caller: the rule "Format: uuid." is new
        tool `draw`: argument `scale`: its type was number, is integer
        tool `ping`: gone
        resource `shop://hours`: gone
        resource `book://{isbn}{?page}`: gone
        prompt `review`: argument `title`: gone
        prompt `review`: argument `mood`: now required"#]]
        .assert_eq(&changes(Format::Unversioned, "first", "breaking"));
}

#[test]
fn new_demands_on_a_caller_and_narrower_variables_are_named() {
    expect![[r#"
        tool `clear`: now needs the scope `admin`
        tool `clear`: now needs a client that can ask for consent
        tool `audit`: now needs a client with the extension `io.modelcontextprotocol/tasks`
        resource `store://hours`: now needs the scope `staff`
        resource `store://window/1`: the template `store://{shelf}/{board}{?page}` matches it, but refuses its values
        resource `store://window/1`: now needs the scope `staff`
        resource `store://7/1`: now needs the scope `staff`
        resource `store://{aisle}/{shelf}{?page}`: argument `shelf`: its type was string, is integer
        resource `store://{aisle}/{shelf}{?page}`: argument `page`: its type was string, is integer or null
        resource `store://{aisle}/{shelf}{?page}`: now needs the scope `staff`
        prompt `review`: argument `item`: its type was string, is integer
        prompt `review`: now needs the scope `staff`"#]].assert_eq(&changes(Format::Versioned, "loose", "strict"));
    assert_eq!(changes(Format::Versioned, "strict", "strict"), "");
    assert_eq!(changes(Format::Versioned, "strict", "loose"), "");
}

#[test]
fn an_enum_of_numbers_is_compared_though_it_is_listed_in_words() {
    for format in FORMATS {
        assert_eq!(changes(format, "2-stars", "3-stars"), "", "{format:?}");
        let lost = changes(format, "3-stars", "2-stars");
        assert_eq!(lost, "tool `rate`: argument `stars`: no longer takes 3", "{format:?}");
    }
}

#[test]
fn a_long_enum_of_numbers_is_compared_to_its_end() {
    assert_eq!(changes(Format::Versioned, "59-stars", "60-stars"), "");
    let lost = changes(Format::Versioned, "60-stars", "59-stars");
    assert_eq!(lost, "tool `rate`: argument `stars`: no longer takes 60");
}

#[test]
fn an_integer_may_widen_but_not_narrow() {
    assert_eq!(changes(Format::Versioned, "u32", "u64"), "");
    assert_eq!(
        changes(Format::Versioned, "u64", "u32"),
        "tool `count`: argument `items`: `maximum` was 18446744073709551615, is 4294967295"
    );
}

#[test]
fn an_alias_may_be_added_but_not_dropped() {
    for (release, change) in [
        ("no-tool-alias", "tool `ship`: its alias `send` is gone"),
        ("no-parameter-alias", "tool `ship`: argument `memo`: gone"),
        ("no-field-alias", "tool `ship`: argument `to.zip`: gone"),
    ] {
        assert_eq!(changes(Format::Versioned, release, "aliases"), "", "{release}");
        assert_eq!(changes(Format::Versioned, "aliases", release), change);
    }
}

#[test]
fn a_field_of_a_variant_whose_tag_has_spaces_may_not_become_required() {
    assert_eq!(changes(Format::Versioned, "required-code", "optional-code"), "");
    for format in FORMATS {
        assert_eq!(
            changes(format, "optional-code", "required-code"),
            r#"tool `pay`: argument `method.code`: now required in the variant "pay with card""#,
            "{format:?}"
        );
    }
}

#[test]
fn plain_check_names_the_hosts_that_cannot_meet_a_demand() {
    let (_, stdout, _) = tests::run(command("strict").arg("check"));
    let notes: Vec<_> = stdout.lines().filter(|line| line.contains("does not run")).collect();
    expect![[r#"
        clear: note: it has `confirm`, so it does not run in a host that cannot ask its user (seen in Gemini CLI, opencode, Qwen Code)
        audit: note: it requires tasks, so it does not run in a host without them (seen in Claude Code, Codex, Gemini CLI, opencode, Copilot CLI, Qwen Code)"#]].assert_eq(&notes.join("\n"));
}
