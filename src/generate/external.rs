//! Calls of external functions, which may write their arguments and keep their addresses.

use super::types::{Shape, Ty, Var};
use super::writer::Writer;

impl Writer {
    pub fn external_statement(&mut self) {
        let shaped = self.shaped();
        let ty = shaped.ty;
        match self.random.usize(..8) {
            0 => self.poll(),
            1 => self.pass_address(shaped),
            2 if ty.is_tensor() => {
                let callee = self.external(format!("({ty}) -> {ty}"));
                self.define(ty, format!("func.call {callee}({shaped}) : ({ty}) -> {ty}"));
            }
            2 => self.stage_in_other_space(),
            3 | 4 if ty.is_memref() => {
                let message = self.unshared_buffer(shaped.shape());
                self.pass_out(message, "");
                self.statements_in_block(0..=2);
                self.poll();
                self.adopt(message);
            }
            _ if ty.is_memref() => self.pass_out(shaped, ""),
            _ => {
                let access = self.random.choice(["read", "read-write", "write"]).filter(|_| self.random.bool());
                let attr = access.map(|access| format!(" {{bufferization.access = \"{access}\"}}"));
                self.pass_out(shaped, &attr.unwrap_or_default());
                if self.random.bool() {
                    self.observe(shaped);
                }
            }
        }
    }

    /// The name of the external function with this signature.
    fn external(&mut self, signature: String) -> String {
        format!("@external{}", self.externals.insert_full(signature).0)
    }

    pub fn external_declarations(&self) -> String {
        let declare = |(number, signature)| format!("func.func private @external{number}{signature}\n");
        self.externals.iter().enumerate().map(declare).collect()
    }

    fn pass_out(&mut self, value: Var, attrs: &str) {
        self.call_external(&value.to_string(), &value.ty.to_string(), attrs);
    }

    /// A call without arguments, which looks at the buffers of earlier ones.
    fn poll(&mut self) {
        self.call_external("", "", "");
    }

    fn call_external(&mut self, arg: &str, ty: &str, attrs: &str) {
        let callee = self.external(format!("({ty}{attrs}) -> i32"));
        let answer = self.temporary(Ty::Int, format!("func.call {callee}({arg}) : ({ty}) -> i32"));
        self.absorb(answer);
    }

    fn pass_address(&mut self, shaped: Var) {
        let ty = Ty::Buffer(shaped.shape());
        let buffer = match shaped.ty {
            Ty::Tensor(_) => {
                self.temporary(ty, format!("bufferization.to_buffer {shaped} read_only : {} to {ty}", shaped.ty))
            }
            _ => self.new_buffer(shaped.shape()),
        };
        let address =
            self.temporary(Ty::Index, format!("memref.extract_aligned_pointer_as_index {buffer} : {ty} -> index"));
        self.statements_in_block(0..=1);
        self.pass_out(address, "");
    }

    fn stage_in_other_space(&mut self) {
        let (ty, far) = (Ty::Buffer(Shape::Four), "memref<4xi32, 1>");
        let (source, target) = (self.pick(ty), self.pick(ty));
        let staged = self.temporary(ty, format!("memref.alloc() : {far}"));
        self.line(format!("memref.copy {source}, {staged} : {ty} to {far}"));
        self.call_external(&staged.to_string(), far, "");
        self.line(format!("memref.copy {staged}, {target} : {far} to {ty}"));
        if self.style.frees {
            self.line(format!("memref.dealloc {staged} : {far}"));
        }
    }
}
