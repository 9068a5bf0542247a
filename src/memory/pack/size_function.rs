//! Adds the public functions from which callers learn how large a workspace must be.

use crate::analysis::bounds::{Formulas, Node, Polynomial};
use crate::analysis::buffers::Context;
use crate::analysis::sizes::Size;
use crate::dialect::function::{C_INTERFACE, SIZE, Side};
use crate::edit::{Computer, free_name};
use crate::ir::{AttrKind, Builder, DYNAMIC, Map, Module, Op, Point, Set, Value};

/// Those of one entry point, which follow it in the text.
pub(in crate::memory) struct SizeFunctions {
    function: Op,
    last: Op,
}

impl SizeFunctions {
    pub fn after(function: Op) -> SizeFunctions {
        SizeFunctions { function, last: function }
    }

    /// Returns the name of the new function, and how to call it.
    pub fn add(
        &mut self,
        module: &mut Module,
        context: &Context,
        formulas: &Formulas,
        bytes: &Polynomial,
    ) -> (String, String) {
        let (inputs, index) = (self.inputs(module, context, formulas, bytes), module.index_type());
        let name: String = free_name(module, self.function, "workspace_size");
        let new: Op = module.after(self.last).op("func.func", &[], &[]);
        module.set_string_attr(new, "sym_name", &name);
        module.set_signature(new, vec![index; inputs.len()], vec![index]);
        if module.attr(self.function, C_INTERFACE).is_some() {
            module.set_attr_kind(new, C_INTERFACE, AttrKind::Unit);
        }
        let meaning = |(at, (_, text)): (usize, &(Size, String))| {
            let text = AttrKind::String(module.intern(text));
            (at, Some(module.intern_attr(text)))
        };
        let meanings: Vec<_> = inputs.iter().enumerate().map(meaning).collect();
        module.set_signature_attr_at(new, Side::Params, SIZE, meanings);
        let region = module.add_region(new);
        let entry = module.add_block(region);
        let params: Map<Size, Value> = inputs.iter().map(|&(size, _)| (size, module.add_arg(entry, index))).collect();
        let mut builder: Builder = module.at(Point::End(entry));
        let mut computer = Computer::new(&mut builder, formulas, [bytes], |_, size| params[&size]);
        let result: Value = computer.value(&mut builder, bytes);
        builder.op("func.return", &[result], &[]);
        self.last = new;
        let arguments: Vec<String> = inputs.into_iter().map(|(_, text)| text).collect();
        let call: String = format!("{name}({})", arguments.join(", "));
        (name, call)
    }

    /// Every dynamic size of the parameters that the function had at first, and then the integers that are needed.
    fn inputs(
        &self,
        module: &Module,
        context: &Context,
        formulas: &Formulas,
        bytes: &Polynomial,
    ) -> Vec<(Size, String)> {
        let input = |atom| if let &Node::Input(size) = formulas.node(atom) { Some(size) } else { None };
        let needed: Set<Size> = formulas.atoms_of([bytes]).into_iter().filter_map(input).collect();
        let (mut sizes, mut scalars) = (Vec::new(), Vec::new());
        // Workspaces are not in the function's type yet.
        for (at, (&param, &ty)) in
            module.params(self.function).iter().zip(module.signature(self.function).0).enumerate()
        {
            let shape: &[i64] = module.shape(ty).filter(|_| !context.grant(param).undefined).unwrap_or_default();
            let axes = (0..shape.len()).filter(|&axis| shape[axis] == DYNAMIC);
            sizes.extend(axes.map(|axis| (Size::Axis(param, axis), format!("dim(arg{at}, {axis})"))));
            scalars.extend(needed.get(&Size::Value(param)).map(|&size| (size, format!("arg{at}"))));
        }
        [sizes, scalars].concat()
    }
}
