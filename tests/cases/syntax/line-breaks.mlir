// bufsat opt --split-input-file
// Line breaks mean nothing, in the ops of other dialects either.
// An unread buffer goes only if its op was told from the one before it.
gpu.module @kernels {
  gpu.func @clear(%values: memref<4xf32>)
  kernel
  attributes {known_block_size = array<i32: 4, 1, 1>}
  {
    %i =
    gpu.thread_id
    x
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %values[%i] : memref<4xf32>
    gpu.return
  }
}
// -----
func.func @one_line(%x: i32) -> i32 { %y = llvm.add %x, %x : i32 %unread = memref.alloc() : memref<4xf32> gpu.barrier return %y : i32 }
// -----
func.func @many_lines(%x: i32) -> i32 {
%y
=
llvm.add
%x
,
%x
:
i32
%unread
=
memref.alloc
(
)
:
memref
<
4xf32
>
return
%y
:
i32
}
// -----
#variable = #llvm.di_local_variable<scope = #llvm.di_file<"a.c" in "">, name = "x">
llvm.func @not_an_alias(%pointer: !llvm.ptr) {
  llvm.intr.dbg.declare
  #variable = %pointer : !llvm.ptr
  llvm.return
}
