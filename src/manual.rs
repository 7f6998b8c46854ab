//! The manual. Start with the [`guide`].

/// Declares a module for each page. The pages link to each other as files, so a script in each turns
/// those links into links to these modules.
macro_rules! pages {
    ($($(#[$condition:meta])* $name:ident: $path:literal,)*) => {$(
        $(#[$condition])*
        #[doc = include_str!($path)]
        #[doc = concat!("\n<script>\n", include_str!("manual.js"), "</script>")]
        pub mod $name {}
    )*};
}

pages! {
    guide: "../docs/guide.md",
    derive: "../docs/derive.md",
    from_c: "../docs/from-c.md",
    from_serde: "../docs/from-serde.md",
    dss: "../docs/dss.md",
    pmix: "../docs/pmix.md",
    streams: "../docs/streams.md",
    safety: "../docs/safety.md",
    storage: "../docs/storage.md",
    #[cfg(any(not(doctest), feature = "schema"))]
    schemas: "../docs/schemas.md",
    testing: "../docs/testing.md",
    performance: "../docs/performance.md",
    architecture: "../docs/architecture.md",
    readme: "../README.md",
    changelog: "../CHANGELOG.md",
    contributing: "../CONTRIBUTING.md",
    // The packages that these describe run their examples.
    #[cfg(not(doctest))]
    command: "../docs/command.md",
    #[cfg(not(doctest))]
    rml: "../docs/rml.md",
    #[cfg(not(doctest))]
    pmix_server: "../docs/pmix-server.md",
}
