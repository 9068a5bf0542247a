//! The mlir-opt pipelines that bufsat is set beside.

/// The 72 ways to take one option of each stage.
pub fn pipelines() -> Vec<Vec<String>> {
    let bufferize = |layout: &str| {
        format!(
            "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops \
             function-boundary-type-conversion={layout}-layout-map"
        )
    };
    let (identity, infer) = (bufferize("identity"), bufferize("infer"));
    let drop = "--drop-equivalent-buffer-results";
    let out_params = "--buffer-results-to-out-params=hoist-static-allocs hoist-dynamic-allocs";
    let stages: [&[&[&str]]; 7] = [
        &[&[], &["--canonicalize"], &["--canonicalize", "--cse", "--eliminate-empty-tensors"]],
        &[&[&identity], &[&infer]],
        &[&["--cse", "--canonicalize"]],
        &[&[], &[drop, "--canonicalize"], &[drop, "--canonicalize", out_params]],
        &[&[], &["--buffer-hoisting", "--buffer-loop-hoisting"]],
        &[&["--buffer-deallocation-pipeline"], &["--buffer-deallocation-pipeline=private-function-dynamic-ownership"]],
        &[&["--optimize-allocation-liveness"]],
    ];
    let pipelines = stages.iter().fold(vec![Vec::new()], |starts, stage| {
        starts.iter().flat_map(|start| stage.iter().map(move |flags| [start, *flags].concat())).collect()
    });
    pipelines.into_iter().map(|flags| flags.into_iter().map(String::from).collect()).collect()
}
