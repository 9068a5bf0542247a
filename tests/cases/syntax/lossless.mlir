// bufsat opt
// Only what the rewrite changes is printed anew.
#same   = affine_map<(i) -> (i)>
!scalar = f32

// Looks a weight up.
func.func @weight(%i: index) -> !scalar {
	// The table.
	%table = arith.constant dense<[1.0, 2.5]> : tensor<2xf32> loc("model.py":3:1)
	%w = tensor.extract %table[%i] : tensor<2xf32> // one element

	%twice   =   arith.addf %w,%w : f32 // spaced as written
	return %twice : f32
}

func.func @untouched( %x : i32 )->i32{ return %x:i32 }

func.func @square(%t: tensor<2xf32>,
                  %alloc: i1) -> tensor<2xf32> {
	// %alloc is taken, so the copy needs another name.
	%r = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel"]}
	    outs(%t : tensor<2xf32>) {
	^body(%x: f32):
		// A comment in a body.
		%y = arith.mulf %x, %x : f32
		linalg.yield %y : f32
	} -> tensor<2xf32>
	return %r : tensor<2xf32>
}
// The end.
