//! What all pages share. maud escapes every name, and a page loads nothing and runs only its own script.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The hash is that of search.js: `openssl dgst -sha256 -binary search.js | base64`.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-zk6a0NoBRuceqjZMxJLd335COtKF/R39a9CVY9Zx3Co='";

pub(super) fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string() + "\n"
}

/// Sections, each with its anchor and its heading, under a bar that searches their elements of the class `entry`.
pub(super) fn searchable(sections: &[(&str, &str, Markup)]) -> Markup {
    let shown = || sections.iter().filter(|section| !section.2.0.is_empty());
    html! {
        nav {
            span #controls hidden {
                input #search type="search" placeholder="Search names, roles and reasons" aria-label="Search";
                button #fold { "Fold all" }
                button #unfold { "Unfold all" }
                output #found {}
            }
            @for (anchor, heading, _) in shown() { a href={ "#" (anchor) } { (heading) } }
        }
        @for (anchor, heading, content) in shown() { section id=(anchor) { h2 { (heading) } (content) } }
        script { (PreEscaped(include_str!("search.js"))) }
    }
}

/// A browser would break the line inside an arrow.
pub(super) fn unbroken(signature: &str) -> Markup {
    html! { @for (index, side) in signature.split("->").enumerate() { @if index > 0 { span.arrow { "->" } } (side) } }
}
