//! Fills a buffer instead of copying a filled one. Exporters share one tensor of zeros between all
//! the ops that accumulate, and each of those then needs a copy.

use crate::analysis::buffers::{Buffers, Kind};
use crate::ir::{Module, Op, OrderedSet, Point, Use};

/// How many touches of a copy's source are searched for its last write.
const SEARCH_LIMIT: usize = 64;

/// Returns whether anything changed. The analysis is then out of date.
pub(crate) fn refill(module: &mut Module, buffers: &mut Buffers) -> bool {
    let found = |&copy: &Op| Some((copy, last_fill(module, buffers, copy)?));
    let copies: Vec<(Op, Op)> = buffers.copies.iter().filter_map(found).collect();
    for &(copy, fill) in &copies {
        let operands = [module.operand(fill, 0), module.operand(copy, 1)];
        let refill = module.clone_op(fill, &operands);
        module.place(refill, Point::Before(copy));
        buffers.forget(module, copy);
        module.erase(copy);
    }
    let fills: OrderedSet<Op> = copies.iter().map(|&(_, fill)| fill).collect();
    fills.into_iter().for_each(|fill| _ = delay(module, buffers, fill));
    !copies.is_empty()
}

/// The fill whose value every element of the copy's source still has.
fn last_fill(module: &Module, buffers: &Buffers, copy: Op) -> Option<Op> {
    let (source, _) = module.as_copy(copy)?;
    let base = buffers.base_of(source).filter(|&base| !buffers.family(base).is_pinned)?;
    let (timeline, start) = (&buffers.timeline, buffers.timeline.of(copy).start);
    let is_alone = !buffers.group(base).is_tangled && !buffers.group(base).is_shared;
    let is_write = |touch: &_| buffers.access(module, *touch).writes;
    let mut earlier = buffers.touches(base, 0..=start - 1).rev().take(SEARCH_LIMIT);
    let fill = earlier.find(is_write).filter(|_| is_alone)?.op;
    let is_whole = module.is_fill(fill) && buffers.whole_base(module.operand(fill, 1)) == Some(base);
    module.ancestor_in(module.block_of(fill), copy).filter(|_| is_whole)?;
    let end = timeline.repeats_within(module, copy, module.block_of(fill)).end;
    (!buffers.may_change(module, base, timeline.of(fill).end + 1..=end)).then_some(fill)
}

/// Moves the first fill of a new buffer up against its next user, so that the buffer is needed later.
fn delay(module: &mut Module, buffers: &Buffers, fill: Op) -> Option<()> {
    let base = buffers.base_of(module.operand(fill, 1)).filter(|&base| buffers.base(base).kind == Kind::Alloc)?;
    let mut touches = buffers.all_touches(base);
    touches.next().filter(|first| first.at() == Some(Use::new(fill, 1)))?;
    let user = module.ancestor_in(module.block_of(fill), touches.next()?.op)?;
    module.place(fill, Point::Before(user));
    Some(())
}
