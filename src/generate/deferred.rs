//! Work that goes on until a wait, while other statements run.

use super::types::{Shape, Ty, Var};
use super::writer::Writer;

impl Writer {
    pub fn deferred_statement(&mut self) {
        let shaped = self.shaped();
        if shaped.ty.is_tensor() {
            return self.read_in_task(shaped);
        }
        // No other statement may touch these before the wait.
        let source = self.unshared_buffer(Shape::Four);
        match self.random.usize(..5) {
            0 => self.read_in_task(source),
            1 => self.read_on_device(source),
            kind => {
                let target = self.allocate_like(source);
                let wait = match kind {
                    2 => self.start_dma(source, target),
                    3 => self.start_gpu_copy(source, target),
                    _ => self.start_omp_task(source, target),
                };
                self.statements_in_block(0..=2);
                self.line(wait);
                self.observe(target);
                self.adopt(target);
            }
        }
        self.scope.owned.extend(self.style.frees.then_some(source));
    }

    fn read_in_task(&mut self, shaped: Var) {
        let (token, future) = (self.name(Ty::Int), self.name(Ty::Int));
        self.line(format!("{token}, {future} = async.execute -> !async.value<i32> {{"));
        self.nested(&[], |writer| {
            writer.observe(shaped);
            let hash = writer.hash();
            writer.line(format!("async.yield {hash} : i32"));
        });
        self.line("}");
        if shaped.ty.is_tensor() && self.random.bool() {
            let updated = self.elementwise(shaped, None, true);
            self.observe(updated);
        }
        self.statements(0..=2);
        let seen = self.temporary(Ty::Int, format!("async.await {future} : !async.value<i32>"));
        self.absorb(seen);
    }

    fn read_on_device(&mut self, source: Var) {
        let ty = source.ty;
        let device =
            self.temporary(ty, format!("\"gpu.alloc\"() <{{operandSegmentSizes = array<i32: 0, 0, 0>}}> : () -> {ty}"));
        self.line(format!("gpu.memcpy {device}, {source} : {ty}, {ty}"));
        self.observe(device);
        if !self.one_in(3) {
            self.line(format!("gpu.dealloc {device} : {ty}"));
        }
    }

    /// Gives the op that waits, as the next two do.
    fn start_dma(&mut self, source: Var, target: Var) -> String {
        let (ty, zero, count) = (source.ty, self.constant(0), self.dim(source, 0));
        let tag = self.temporary(ty, "memref.alloca() : memref<1xi32>");
        self.line(format!(
            "memref.dma_start {source}[{zero}], {target}[{zero}], {count}, {tag}[{zero}] : {ty}, {ty}, memref<1xi32>"
        ));
        format!("memref.dma_wait {tag}[{zero}], {count} : memref<1xi32>")
    }

    fn start_gpu_copy(&mut self, source: Var, target: Var) -> String {
        let (ty, stream) = (source.ty, self.temporary(Ty::Int, "gpu.wait async"));
        let token = self.temporary(Ty::Int, format!("gpu.memcpy async [{stream}] {target}, {source} : {ty}, {ty}"));
        format!("gpu.wait [{token}]")
    }

    fn start_omp_task(&mut self, source: Var, target: Var) -> String {
        self.line("omp.task {");
        self.nested(&[], |writer| {
            writer.scope.vars.retain(|var| !var.ty.is_memref());
            writer.elementwise(target, Some(source), false);
            writer.line("omp.terminator");
        });
        self.line("}");
        "omp.taskwait".into()
    }
}
