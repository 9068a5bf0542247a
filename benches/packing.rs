//! The planner on tables of buffer lifetimes, beside first fit by size and the most bytes live at once.
//!
//! `cargo bench --bench packing -- TABLE...` reads `.csv` and `.csv.gz` files with the columns id, lower, upper, size.

use std::process::Command;
use std::time::Instant;

// The planner depends on nothing else in the crate. Its tests do not run here.
#[allow(dead_code, unused_imports)]
#[path = "../src/planner/mod.rs"]
mod planner;

use planner::Request;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn read(path: &str) -> Result<Vec<Request>> {
    let output = Command::new("gzip").args(["-dcf", "--", path]).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let request = |line: &str| -> Result<Request> {
        let [_, lower, upper, size] = line.split(',').collect::<Vec<&str>>()[..] else {
            return Err(format!("{path}: expected id,lower,upper,size and not `{line}`").into());
        };
        Ok(Request { start: lower.parse()?, end: upper.parse::<u32>()? - 1, size: size.parse()?, alignment: 1 })
    };
    String::from_utf8(output.stdout)?.lines().skip(1).map(request).collect()
}

fn first_fit_by_size(requests: &[Request]) -> u64 {
    let mut waiting: Vec<Request> = requests.to_vec();
    waiting.sort_by_key(|request| std::cmp::Reverse(request.size));
    let mut placed: Vec<(u64, Request)> = Vec::new();
    for request in waiting {
        let mut offset: u64 = 0;
        for (at, other) in placed.iter().filter(|(_, other)| other.start <= request.end && request.start <= other.end) {
            if offset + request.size <= *at {
                break;
            }
            offset = offset.max(at + other.size);
        }
        placed.insert(placed.partition_point(|other| other.0 < offset), (offset, request));
    }
    placed.iter().map(|(offset, request)| offset + request.size).max().unwrap_or(0)
}

fn main() -> Result<()> {
    println!("| table | buffers | most live | first fit | effort 0 | effort 1 | effort 1000 |");
    println!("|---|---|---|---|---|---|---|");
    for path in std::env::args().skip(1).filter(|arg| arg.contains(".csv")) {
        let requests: Vec<Request> = read(&path)?;
        let bound: u64 = planner::plan(&requests, 0).lower_bound;
        let ratio = |size: u64| size as f64 / bound as f64;
        print!("| {path} | {} | {bound} | {:.3} |", requests.len(), ratio(first_fit_by_size(&requests)));
        for effort in [0, 1, 1000] {
            let started = Instant::now();
            let size: u64 = planner::plan(&requests, effort).size;
            print!(" {:.3} in {:.2} s |", ratio(size), started.elapsed().as_secs_f64());
        }
        println!();
    }
    Ok(())
}
