//! Plots, timelines and bars, in SVG. style.css gives the colours.

use maud::{Markup, html};

use crate::cost::{Footprint, Lifetime};
use crate::ir::Module;
use crate::report::explore::{Alternative, Alternatives};

const WIDTH: f64 = 400.0;
const ROW: f64 = 18.0;

/// The room for labels at the left of bars, and the characters that fit it.
const LABELS: f64 = 170.0;
const LABEL_LENGTH: usize = 25;

/// A timeline shows the largest buffers, up to this many.
const LIFETIMES: usize = 40;

pub(super) fn bytes(amount: f64) -> String {
    let units = [("GiB", 1u64 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];
    let unit = units.into_iter().find(|unit| amount >= unit.1 as f64);
    unit.map_or(format!("{amount:.0} B"), |(name, size)| format!("{:.1} {name}", amount / size as f64))
}

fn chart(height: f64, description: &str, content: Markup) -> Markup {
    html! { svg.chart viewBox={ "0 0 " (WIDTH) " " (height) } role="img" aria-label=(description) { (content) } }
}

fn label(name: &str, y: f64) -> Markup {
    let end = name.char_indices().nth(LABEL_LENGTH).map_or(name.len(), |(end, _)| end);
    html! { text.end.label x=(LABELS - 8.0) y=(y + 13.0) { (name[..end]) @if end < name.len() { "…" } title { (name) } } }
}

/// The class that colours an alternative.
pub(super) fn standing(alternative: &Alternative) -> &'static str {
    match (alternative.is_chosen, alternative.is_undominated) {
        (true, _) => "chosen",
        (_, true) => "undominated",
        _ => "dominated",
    }
}

/// Overhead against peak. The axis of overhead is logarithmic, since alternatives differ by factors.
pub(super) fn trade_offs(function: &Alternatives) -> Markup {
    let (left, right, top, bottom) = (84.0, WIDTH - 36.0, 16.0, 170.0);
    let overhead = |alternative: &Alternative| (alternative.predicted.overhead() as f64).max(1.0).ln();
    let all = || function.alternatives.iter();
    let (least, most) = (all().map(overhead).fold(f64::MAX, f64::min), all().map(overhead).fold(0.0, f64::max));
    let (least, most) = (least - 0.1 - (most - least) / 20.0, most + 0.1 + (most - least) / 20.0);
    let peaks = || all().map(|alternative| alternative.predicted.peak as f64);
    let (lowest, highest) = (peaks().fold(f64::MAX, f64::min) * 0.9, peaks().fold(1.0, f64::max) * 1.1);
    let x = |overhead: f64| (left + (right - left) * (overhead - least) / (most - least)).round();
    let y = |peak: f64| (bottom - (bottom - top) * (peak - lowest) / (highest - lowest)).round();
    // The best are drawn last, so that they lie on top.
    let mut points: Vec<(usize, &Alternative)> = all().enumerate().rev().collect();
    points.sort_by_key(|(_, alternative)| (alternative.is_chosen, alternative.is_undominated));
    let content = html! {
        @for share in [0.0, 0.5, 1.0] {
            @let (peak, overhead) = (lowest + (highest - lowest) * share, least + (most - least) * share);
            line.grid x1=(left) x2=(right) y1=(y(peak)) y2=(y(peak)) {}
            line.grid x1=(x(overhead)) x2=(x(overhead)) y1=(top) y2=(bottom) {}
            text.end x=(left - 8.0) y=(y(peak) + 4.0) { (bytes(peak)) }
            text.middle x=(x(overhead)) y=(bottom + 16.0) { (bytes(overhead.exp())) }
        }
        text.middle x=((left + right) / 2.0) y=(bottom + 34.0) { "overhead (logarithmic)" }
        text.middle transform="translate(12 93) rotate(-90)" { "peak" }
        @for (index, alternative) in points {
            @let (x, y) = (x(overhead(alternative)), y(alternative.predicted.peak as f64));
            g class=(standing(alternative)) {
                title { (alternative.pin) }
                circle cx=(x) cy=(y) r="8" {}
                text.middle x=(x) y=(y + 4.0) { (index + 1) }
            }
        }
        @for (index, name) in ["chosen", "undominated", "dominated"].into_iter().enumerate() {
            @let at = left + [0.0, 80.0, 190.0][index];
            g class=(name) { circle cx=(at) cy=(bottom + 52.0) r="5" {} }
            text x=(at + 10.0) y=(bottom + 56.0) { (name) }
        }
    };
    chart(bottom + 64.0, "Overhead and peak of each alternative", content)
}

/// A bar per buffer over the function's ops, above the bytes that are held in all.
pub(super) fn timeline(module: &Module, footprint: &Footprint) -> Markup {
    let mut shown: Vec<&Lifetime> = footprint.lifetimes.iter().collect();
    shown.sort_by(|a, b| b.bytes.total_cmp(&a.bytes));
    shown.truncate(LIFETIMES);
    shown.sort_by_key(|lifetime| lifetime.start);
    let x = |time: usize| (LABELS + (WIDTH - LABELS - 4.0) * time as f64 / footprint.ops.max(1) as f64).round();
    let (held, base) = (footprint.held(), (shown.len() as f64 + 3.0) * ROW);
    let most = held.iter().copied().fold(1.0, f64::max);
    let steps = held.iter().enumerate().filter(|&(time, &bytes)| time == 0 || bytes != held[time - 1]);
    let steps: String =
        steps.map(|(time, bytes)| format!("H{}V{}", x(time), (base - 2.5 * ROW * bytes / most).round())).collect();
    let name = |lifetime: &Lifetime| match lifetime.buffer {
        Some(buffer) => module.value_text(buffer),
        None => format!("in @{}", module.str_attr(lifetime.op, "callee").unwrap_or_default()),
    };
    let content = html! {
        @for (row, lifetime) in shown.iter().enumerate() {
            @let (y, end) = (row as f64 * ROW, lifetime.end.unwrap_or(footprint.ops));
            (label(&format!("{}, {}", name(lifetime), bytes(lifetime.bytes)), y))
            rect class=(if lifetime.buffer.is_some() { "bar" } else { "callee" })
                x=(x(lifetime.start)) y=(y + 3.0) width=((x(end) - x(lifetime.start)).max(2.0)) height=(ROW - 6.0) rx="2" {}
        }
        (label(&format!("all, up to {}", bytes(most)), base - ROW))
        path.area d={ "M" (LABELS) "," (base) (steps) "H" (x(footprint.ops)) "V" (base) "z" } {}
        line.grid x1=(LABELS) x2=(x(footprint.ops)) y1=(base) y2=(base) {}
        text.middle x=((LABELS + WIDTH) / 2.0) y=(base + 16.0) {
            (footprint.ops) " ops in order"
            @if shown.len() < footprint.lifetimes.len() { "; " (LIFETIMES) " largest" }
        }
    };
    chart(base + 24.0, "When each buffer is held", content)
}

/// A bar per name, with a line at one.
pub(super) fn bars(ratios: &[(&str, f64)]) -> Markup {
    let most = ratios.iter().map(|bar| bar.1).fold(1.0, f64::max);
    let (length, height) = (|ratio: f64| ((WIDTH - LABELS - 48.0) * ratio / most).round(), ratios.len() as f64 * ROW);
    let content = html! {
        line.grid x1=(LABELS + length(1.0)) x2=(LABELS + length(1.0)) y1="0" y2=(height) {}
        @for (row, &(name, ratio)) in ratios.iter().enumerate() {
            @let y = row as f64 * ROW;
            (label(name, y))
            rect class=(if row == 0 { "first" } else { "bar" }) x=(LABELS) y=(y + 3.0) width=(length(ratio)) height=(ROW - 6.0) rx="2" {}
            text x=(LABELS + length(ratio) + 6.0) y=(y + 13.0) { (format!("{ratio:.2}")) }
        }
    };
    chart(height, "The ratio of each set to the first", content)
}
