//! The `linalg` dialect.

pub(crate) mod axes;
mod bodies;
pub(crate) mod movement;
mod packing;
pub(super) mod tensors;

use self::tensors::STRUCTURED;
use super::role::{Role, Structured};
use super::row::{Row, ops};
use crate::ir::MlirVersion::{V15, V19};

const fn named(names: &'static str, kind: Structured) -> Row {
    ops(
        names,
        Role::Structured(kind),
        "inputs* outputs*:shaped #indexing_maps?:maps {linalg.yield}* -> results* &structured &named",
        "{ indexing_maps = #indexing_maps}$properties$attrs{ ins(%inputs : !inputs)} outs(%outputs : !outputs)\
         {?$attrs}$arrow{?$attrs}",
    )
    .on_tensors(&STRUCTURED)
}

pub(super) const OPS: &[Row] = &[
    ops(
        "generic",
        Role::Structured(Structured::Generic),
        "inputs* outputs*:shaped #indexing_maps:maps #iterator_types:iterators(linalg) #doc?:string \
         #library_call?:string {linalg.yield} -> results* &structured &generic",
        " $traits(doc,indexing_maps,iterator_types,library_call)$properties{?$attrs}{ ins(%inputs : !inputs)}\
         { outs(%outputs : !outputs)}$extra_attrs $body$arrow",
    )
    .on_tensors(&STRUCTURED),
    ops(
        "map",
        Role::Structured(Structured::Map),
        "inputs*:shaped output:shaped {linalg.yield} -> results* &structured &same_shape",
        "$payload$properties{?$attrs}{ ins(%inputs : !inputs)} outs(%output : !output)$attrs\
         $payload_body$tensor_results(output)",
    )
    .result_named("mapped")
    .on_tensors(&STRUCTURED),
    ops(
        "reduce",
        Role::Structured(Structured::Accumulate),
        "inputs*:shaped outputs*:shaped/count(inputs) #dimensions:ints {linalg.yield} -> results* \
         &halves &structured &dimensions",
        "$payload$properties{?$attrs} ins(%inputs : !inputs) outs(%outputs : !outputs) dimensions = #dimensions$attrs\
         $payload_body$tensor_results(outputs)",
    )
    .result_named("reduced")
    .on_tensors(&STRUCTURED),
    ops(
        "transpose",
        Role::Structured(Structured::Overwrite),
        "input:shaped output:shaped #permutation:ints/rank(input) {linalg.yield}* -> results* \
         &structured &permutation",
        "$properties{?$attrs} ins(%input : !input) outs(%output : !output) permutation = #permutation$attrs\
         $tensor_results(output)",
    )
    .result_named("transposed")
    .on_tensors(&STRUCTURED),
    ops(
        "broadcast",
        Role::Structured(Structured::Overwrite),
        "input:shaped output:shaped #dimensions:ints {linalg.yield}* -> results* &structured &dimensions",
        "$properties{?$attrs} ins(%input : !input) outs(%output : !output) dimensions = #dimensions$attrs\
         $tensor_results(output)",
    )
    .result_named("broadcasted")
    .on_tensors(&STRUCTURED),
    ops(
        "softmax",
        Role::Structured(Structured::Overwrite),
        "input:shaped output:shaped #dimension:int -> results* &structured &same_shape &axes(dimension,input)",
        "$attrs dimension(#dimension) ins(%input : !input) outs(%output : !output){ -> !results}",
    )
    .on_tensors(&STRUCTURED),
    ops(
        "elementwise",
        Role::Structured(Structured::Elementwise),
        "inputs* outputs*:shaped #kind #indexing_maps?:maps {linalg.yield}* -> results* &structured &named",
        " kind=#kind{ indexing_maps = #indexing_maps}$properties$attrs ins(%inputs : !inputs) \
         outs(%outputs : !outputs){?$attrs}$arrow",
    )
    .on_tensors(&STRUCTURED),
    named("copy", Structured::Copy),
    named("fill fill_rng_2d", Structured::Overwrite),
    named(
        "abs add ceil div div_unsigned erf exp floor log max min mul negf powf reciprocal round rsqrt select sqrt \
         square sub tanh",
        Structured::Elementwise,
    ),
    named("elemwise_binary elemwise_unary", Structured::Elementwise).until(V19),
    named(
        "batch_matmul batch_matvec batch_mmt4d batch_reduce_matmul batch_vecmat contract dot matmul matvec mmt4d \
         quantized_batch_matmul quantized_matmul vecmat \
         conv_1d conv_1d_ncw_fcw conv_1d_nwc_wcf conv_2d conv_2d_nchw_fchw conv_2d_nchw_fchw_q conv_2d_ngchw_fgchw \
         conv_2d_ngchw_gfchw conv_2d_ngchw_gfchw_q conv_2d_nhwc_fhwc conv_2d_nhwc_fhwc_q conv_2d_nhwc_hwcf \
         conv_2d_nhwc_hwcf_q conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q conv_3d conv_3d_ncdhw_fcdhw \
         conv_3d_ndhwc_dhwcf conv_3d_ndhwc_dhwcf_q \
         depthwise_conv_1d_ncw_cw depthwise_conv_1d_nwc_wc depthwise_conv_1d_nwc_wcm depthwise_conv_2d_nchw_chw \
         depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nhwc_hwc_q depthwise_conv_2d_nhwc_hwcm \
         depthwise_conv_2d_nhwc_hwcm_q depthwise_conv_3d_ncdhw_cdhw depthwise_conv_3d_ndhwc_dhwc \
         depthwise_conv_3d_ndhwc_dhwcm \
         pooling_nchw_max pooling_nchw_sum pooling_ncw_max pooling_ncw_sum pooling_ndhwc_max pooling_ndhwc_min \
         pooling_ndhwc_sum pooling_nhwc_max pooling_nhwc_max_unsigned pooling_nhwc_min pooling_nhwc_min_unsigned \
         pooling_nhwc_sum pooling_nwc_max pooling_nwc_max_unsigned pooling_nwc_min pooling_nwc_min_unsigned \
         pooling_nwc_sum",
        Structured::Accumulate,
    ),
    named(
        "batch_matmul_transpose_a batch_matmul_transpose_b matmul_transpose_a matmul_transpose_b",
        Structured::Accumulate,
    )
    .until(V19),
    named("matmul_unsigned", Structured::Accumulate).until(V15),
    ops(
        "pack",
        Role::Structured(Structured::Overwrite),
        "source:tensor dest:tensor padding?=element(source) tiles*:index/holes(static_inner_tiles) \
         #outer_dims_perm?:ints #inner_dims_pos:ints #static_inner_tiles:ints -> result=dest &tiles(source,dest)",
        " %source{ padding_value(%padding : !padding)}{ outer_dims_perm = #outer_dims_perm} \
         inner_dims_pos = #inner_dims_pos inner_tiles = [$mixed(tiles,static_inner_tiles)] into %dest$attrs \
         : !source -> !dest",
    )
    .formerly(V19, "tensor.pack")
    .result_named_alike()
    .on_tensors(&packing::PACK),
    ops(
        "unpack",
        Role::Structured(Structured::Overwrite),
        "source:tensor dest:tensor tiles*:index/holes(static_inner_tiles) #outer_dims_perm?:ints \
         #inner_dims_pos:ints #static_inner_tiles:ints -> result=dest &tiles(dest,source)",
        " %source{ outer_dims_perm = #outer_dims_perm} inner_dims_pos = #inner_dims_pos \
         inner_tiles = [$mixed(tiles,static_inner_tiles)] into %dest$attrs : !source -> !dest",
    )
    .formerly(V19, "tensor.unpack")
    .result_named_alike()
    .on_tensors(&packing::UNPACK),
    ops(
        "winograd_filter_transform winograd_input_transform winograd_output_transform",
        Role::Guarded,
        "input:tensor output:tensor #fmr?:enum32(F_2_3|F_4_3|F_2_5) #m?:int #r?:int -> result:tensor",
        "$attrs{ fmr(#fmr)}{ m(#m) r(#r)} ins(%input : !input) outs(%output : !output) -> !result",
    ),
    ops("index", Role::Guarded, "#dim:int -> result:index &loop_index", " #dim$attrs : !result"),
    ops("yield", Role::Yield, "values*", "{ %values}$attrs{ : !values}"),
];
