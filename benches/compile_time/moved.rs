//! `opt --weights` on 1 GB of constants, beside a copy of the same file.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::common::{Options, Result, bufsat_opt, print_table};
use super::{MEGABYTE, Usage, write_weights};

/// The most elapsed time, over that of the copy.
const TIME_BAR: f64 = 3.0;
/// The most memory, over the size of the file.
const MEMORY_BAR: f64 = 1.3;
const LAYER_BYTES: usize = 4 << 20;

/// Returns the cases that miss a bar.
pub fn run(options: &Options, input: &Path) -> Result<Vec<String>> {
    let (folder, layers) = (tempfile::tempdir()?, if options.quick { 2 } else { 120 });
    let [copy, weights, header, output] =
        ["copy.mlir", "model.weights", "model.h", "model.mlir"].map(|name| folder.path().join(name));
    let (mut rows, mut misses) = (Vec::new(), Vec::new());
    for form in ["resource", "hex"].into_iter().filter(|form| options.selects(&format!("moved/{form}"))) {
        write_weights(form == "resource", layers, input)?;
        let (mut bufsat, mut cp) = (bufsat_opt(), Command::new("cp"));
        bufsat.arg(input).arg("--weights").arg(&weights).arg("--c-header").arg(&header).arg("-o").arg(&output);
        // A reflink would move no bytes.
        cp.arg("--reflink=never").arg(input).arg(&copy);
        let [ours, copying] = Usage::best(options, [1, 1], [&mut bufsat, &mut cp])?;
        if fs::metadata(&weights)?.len() != (layers * LAYER_BYTES) as u64 || fs::metadata(&output)?.len() > 1 << 20 {
            return Err(format!("moved/{form}: the constants did not move").into());
        }
        let size = fs::metadata(input)?.len() as f64;
        let (time, memory) = (ours.wall / copying.wall, ours.bytes / size);
        misses.extend((!options.quick && (time > TIME_BAR || memory > MEMORY_BAR)).then(|| format!("moved/{form}")));
        let figures = [copying.wall, ours.wall, time, memory].map(|figure| format!("{figure:.2}"));
        rows.push([form.into(), format!("{:.0}", size / MEGABYTE)].into_iter().chain(figures).collect());
    }
    print_table(&["moved", "file, MB", "cp, s", "bufsat, s", "time to cp", "peak to file"], rows);
    Ok(misses)
}
