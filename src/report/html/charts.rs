//! Plots, timelines and bars, in SVG. style.css gives the colours.

use maud::{Markup, html};

use crate::cost::{Footprint, Lifetime};
use crate::ir::Module;
use crate::report::explore::{Alternative, Alternatives};
use crate::report::pareto::{Front, Plan};

const WIDTH: f64 = 400.0;
const ROW: f64 = 18.0;

/// The width of a label's character, of a timeline, and of the longest bar.
const CHARACTER: f64 = 6.1;
const TIME: f64 = 640.0;
const BAR: f64 = 200.0;

const STANDINGS: [&str; 3] = ["chosen", "undominated", "dominated"];

/// A timeline shows the buffers that are largest in bytes times ops, up to this many.
const LIFETIMES: usize = 24;

pub(super) fn bytes(amount: f64) -> String {
    let units = [("GiB", 1u64 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];
    let unit = units.into_iter().find(|unit| amount >= unit.1 as f64);
    unit.map_or(format!("{amount:.0} B"), |(name, size)| format!("{:.1} {name}", amount / size as f64))
}

fn chart(width: f64, height: f64, description: &str, content: Markup) -> Markup {
    html! { svg.chart width=(width) viewBox={ "0 0 " (width) " " (height) } role="img" aria-label=(description) { (content) } }
}

/// The width that the longest of these labels takes.
fn room<'a>(names: impl Iterator<Item = &'a str>) -> f64 {
    (names.map(|name| name.chars().count()).max().unwrap_or(0) as f64 * CHARACTER).round() + 16.0
}

fn label(name: &str, room: f64, y: f64) -> Markup {
    html! { text.end.label x=(room - 8.0) y=(y + 13.0) { (name) } }
}

/// The class that colours an alternative or a plan.
pub(super) fn standing(is_chosen: bool, is_undominated: bool) -> &'static str {
    match (is_chosen, is_undominated) {
        (true, _) => "chosen",
        (_, true) => "undominated",
        _ => "dominated",
    }
}

struct Point {
    overhead: u64,
    height: u64,
    standing: &'static str,
    /// Its row in the table, if it has one.
    number: Option<usize>,
    title: String,
}

pub(super) fn of_alternatives(function: &Alternatives) -> Markup {
    let point = |(index, alternative): (usize, &Alternative)| Point {
        overhead: alternative.predicted.overhead(),
        height: alternative.predicted.peak,
        standing: standing(alternative.is_chosen, alternative.is_undominated),
        number: Some(index + 1),
        title: alternative.pin.to_string(),
    };
    let points = function.alternatives.iter().enumerate().map(point).collect();
    scatter(points, "peak", bytes, "Overhead and peak of each alternative")
}

/// Overhead against code size, or else against peak.
pub(super) fn of_plans(front: &Front, shows_code: bool) -> Markup {
    let point = |(index, plan): (usize, &Plan)| Point {
        overhead: plan.overhead,
        height: if shows_code { plan.code_size } else { plan.predicted.peak },
        standing: standing(plan.is_chosen, plan.is_undominated),
        number: (index < front.plans.len()).then_some(index + 1),
        title: plan.command_line(),
    };
    let points = front.plans.iter().chain(&front.dominated).enumerate().map(point).collect();
    match shows_code {
        true => scatter(points, "code size", |ops| format!("{ops:.0} ops"), "Overhead and code size of each plan"),
        false => scatter(points, "peak", bytes, "Overhead and peak of each plan"),
    }
}

/// The axis of overhead is logarithmic, since points differ by factors.
fn scatter(mut points: Vec<Point>, axis: &str, unit: fn(f64) -> String, description: &str) -> Markup {
    let (left, right, top, bottom) = (90.0, WIDTH - 36.0, 16.0, 170.0);
    let overhead = |point: &Point| (point.overhead as f64).max(1.0).ln();
    let range = |of: &dyn Fn(&Point) -> f64, least_margin: f64| {
        let (least, most) = (points.iter().map(of).fold(f64::MAX, f64::min), points.iter().map(of).fold(0.0, f64::max));
        let margin = ((most - least) / 10.0).max(least_margin);
        ((least - margin).max(0.0), most + margin)
    };
    let tallest = points.iter().map(|point| point.height).max().unwrap_or(0) as f64;
    let (least, most) = range(&overhead, 0.02);
    let (lowest, highest) = range(&|point| point.height as f64, (tallest / 16.0).max(1.0));
    let x = |overhead: f64| (left + (right - left) * (overhead - least) / (most - least)).round();
    let y = |height: f64| (bottom - (bottom - top) * (height - lowest) / (highest - lowest)).round();
    // The best are drawn last, so that they lie on top.
    points.reverse();
    points.sort_by_key(|point| std::cmp::Reverse(STANDINGS.iter().position(|&name| name == point.standing)));
    let content = html! {
        @for share in [0.0, 0.5, 1.0] {
            @let (height, overhead) = (lowest + (highest - lowest) * share, least + (most - least) * share);
            line.grid x1=(left) x2=(right) y1=(y(height)) y2=(y(height)) {}
            line.grid x1=(x(overhead)) x2=(x(overhead)) y1=(top) y2=(bottom) {}
            text.end x=(left - 10.0) y=(y(height) + 4.0) { (unit(height)) }
            text.middle x=(x(overhead)) y=(bottom + 20.0) { (bytes(overhead.exp())) }
        }
        text.middle x=((left + right) / 2.0) y=(bottom + 36.0) { "overhead (logarithmic)" }
        text.middle transform="translate(12 93) rotate(-90)" { (axis) }
        @for point in &points {
            @let (x, y) = (x(overhead(point)), y(point.height as f64));
            g class=(point.standing) {
                title { (point.title) }
                circle cx=(x) cy=(y) r=(if point.number.is_some() { 8 } else { 3 }) {}
                @if let Some(number) = point.number { text.middle x=(x) y=(y + 4.0) { (number) } }
            }
        }
        @for (name, offset) in STANDINGS.into_iter().zip([0.0, 80.0, 190.0]) {
            g class=(name) { circle cx=(left + offset) cy=(bottom + 52.0) r="5" {} }
            text x=(left + offset + 10.0) y=(bottom + 56.0) { (name) }
        }
    };
    chart(WIDTH, bottom + 64.0, description, content)
}

/// A bar per buffer over the function's ops, above the bytes that are held in all.
pub(super) fn timeline(module: &Module, footprint: &Footprint) -> Markup {
    let mut shown: Vec<&Lifetime> = footprint.lifetimes.iter().collect();
    let area = |lifetime: &Lifetime| {
        lifetime.bytes * lifetime.end.unwrap_or(footprint.ops).saturating_sub(lifetime.start) as f64
    };
    shown.sort_by(|a, b| area(b).total_cmp(&area(a)));
    shown.truncate(LIFETIMES);
    shown.sort_by_key(|lifetime| lifetime.start);
    let (held, base) = (footprint.held(), (shown.len() as f64 + 3.0) * ROW);
    let most = held.iter().copied().fold(1.0, f64::max);
    let name = |lifetime: &Lifetime| match lifetime.buffer {
        Some(buffer) => module.value_text(buffer),
        None => format!("in @{}", module.str_attr(lifetime.op, "callee").unwrap_or_default()),
    };
    let mut labels: Vec<String> =
        shown.iter().map(|lifetime| format!("{}, {}", name(lifetime), bytes(lifetime.bytes))).collect();
    labels.push(format!("all, up to {}", bytes(most)));
    let room = room(labels.iter().map(String::as_str));
    let x = |time: usize| (room + TIME * time as f64 / footprint.ops.max(1) as f64).round();
    let steps = held.iter().enumerate().filter(|&(time, &bytes)| time == 0 || bytes != held[time - 1]);
    let steps: String =
        steps.map(|(time, bytes)| format!("H{}V{}", x(time), (base - 2.5 * ROW * bytes / most).round())).collect();
    let content = html! {
        @for (row, lifetime) in shown.iter().enumerate() {
            @let (y, end) = (row as f64 * ROW, lifetime.end.unwrap_or(footprint.ops));
            (label(&labels[row], room, y))
            rect class=(if lifetime.buffer.is_some() { "bar" } else { "callee" })
                x=(x(lifetime.start)) y=(y + 3.0) width=((x(end) - x(lifetime.start)).max(2.0)) height=(ROW - 6.0) rx="2" {}
        }
        (label(&labels[shown.len()], room, base - ROW))
        path.area d={ "M" (room) "," (base) (steps) "H" (x(footprint.ops)) "V" (base) "z" } {}
        line.grid x1=(room) x2=(x(footprint.ops)) y1=(base) y2=(base) {}
        text.middle x=(room + TIME / 2.0) y=(base + 16.0) {
            (footprint.ops) " ops in order"
            @if shown.len() < footprint.lifetimes.len() { "; " (LIFETIMES) " largest" }
        }
    };
    chart(room + TIME + 4.0, base + 24.0, "When each buffer is held", content)
}

/// A bar per name, with a line at one.
pub(super) fn bars(ratios: &[(&str, f64)]) -> Markup {
    let most = ratios.iter().map(|bar| bar.1).fold(1.0, f64::max);
    let room = room(ratios.iter().map(|bar| bar.0));
    let (length, height) = (|ratio: f64| (BAR * ratio / most).round(), ratios.len() as f64 * ROW);
    let content = html! {
        line.grid x1=(room + length(1.0)) x2=(room + length(1.0)) y1="0" y2=(height) {}
        @for (row, &(name, ratio)) in ratios.iter().enumerate() {
            @let y = row as f64 * ROW;
            (label(name, room, y))
            rect class=(if row == 0 { "first" } else { "bar" }) x=(room) y=(y + 3.0) width=(length(ratio)) height=(ROW - 6.0) rx="2" {}
            text x=(room + length(ratio) + 6.0) y=(y + 13.0) { (format!("{ratio:.2}")) }
        }
    };
    chart(room + BAR + 56.0, height, "The ratio of each set to the first", content)
}
