//! Functions that only map their parameters, so that a result could take a parameter's buffer if its attributes allowed.

use super::types::{Ty, list, typed};
use super::writer::{Scope, Signature, Writer};

impl Writer {
    /// The first parameter is for the fuel.
    pub fn kernel_signature(&mut self) -> Signature {
        let ty = match self.shaped_type() {
            Ty::Strided(shape) => Ty::Buffer(shape),
            ty => ty,
        };
        let (params, results) = (vec![Ty::Index, ty, ty], vec![ty, ty]);
        Signature { params, results, is_kernel: true, is_public: self.one_in(3), ..Signature::default() }
    }

    pub fn write_kernel(&mut self, function: usize) {
        let Signature { params, results, is_public, .. } = self.signatures[function].clone();
        let (params, first) = (self.names(&params), self.random.usize(..2));
        let attrs = match (is_public && results[0].is_tensor(), self.random.bool()) {
            (true, _) => [first, 1 - first].map(|result| format!("tf.aliasing_output = {result} : i32")),
            (false, true) => ["llvm.readonly"; 2].map(String::from),
            (false, false) => ["llvm.noalias"; 2].map(String::from),
        };
        let declared =
            list(params[1..].iter().zip(attrs).map(|(param, attr)| format!("{param}: {} {{{attr}}}", param.ty)));
        let visibility = if is_public { "" } else { "private " };
        self.scope = Scope::default();
        self.line(format!(
            "func.func {visibility}@f{function}({}: index, {declared}) -> ({}) {{",
            params[0],
            list(&results)
        ));
        let values = self.nested(&[], |writer| {
            Vec::from_iter(params[1..].iter().map(|&param| match param.ty.is_tensor() {
                true if writer.random.bool() => writer.elementwise(param, None, true),
                is_tensor => {
                    let dest = if is_tensor { writer.empty_like(param) } else { writer.allocate_like(param) };
                    writer.elementwise(dest, Some(param), false)
                }
            }))
        });
        self.line(format!("  return {}", typed(&values)));
        self.line("}");
    }
}
