//! Bounding volume hierarchies (BVH): one for each mesh, and a top-level one over their instances.
//!
//! The `bvh` crate builds a binary tree. The CPU's is collapsed, so that a ray meets a whole vector of boxes at once, and
//! the GPU's is threaded.

pub mod top_level;
mod triangles;

use std::ops::Range;

use ::bvh::aabb::{Aabb, Bounded};
use ::bvh::bounding_hierarchy::{BHShape, BoundingHierarchy};
use ::bvh::bvh::{Bvh as BinaryBvh, BvhNode};
use glam::Vec3;
use smallvec::SmallVec;
use welkin_core::simd::{F, MAX_LANES, Simd, chunks};

const WIDTH: usize = MAX_LANES;
/// Marks a child that is a run of items: the first is above four bits that hold their number less one.
const LEAF: u32 = 1 << 31;
/// Covers the rounding in a box's test (Ize, "Robust BVH ray traversal", JCGT 2, 2013).
const MARGIN: f32 = 1.0 + 4.0 * f32::EPSILON;

#[derive(Default)]
pub struct Bvh {
    nodes: Vec<WideNode>,
    root: Option<u32>,
}

#[repr(align(64))]
struct WideNode {
    /// The low and the high side on each axis. An unused box is inside out.
    sides: [[[f32; WIDTH]; 2]; 3],
    children: [u32; WIDTH],
}

struct BvhPrimitive([Vec3; 2]);

impl Bounded<f32, 3> for BvhPrimitive {
    fn aabb(&self) -> Aabb<f32, 3> {
        Aabb::with_bounds(self.0[0].to_array().into(), self.0[1].to_array().into())
    }
}

/// The way from an item to its node serves only to edit a BVH.
impl BHShape<f32, 3> for BvhPrimitive {
    fn set_bh_node_index(&mut self, _: usize) {}
    fn bh_node_index(&self) -> usize {
        0
    }
}

/// A node of the binary tree, and the run of items below it.
#[derive(Clone, Copy)]
struct Subtree {
    node: usize,
    first: usize,
    count: usize,
    bounds: Aabb<f32, 3>,
}

/// A node of [`Bvh::threaded`].
pub struct Threaded {
    pub bounds: [Vec3; 2],
    /// The node that follows all of its children.
    pub next: usize,
    /// Empty unless it is a leaf.
    pub items: Range<usize>,
}

impl Subtree {
    fn halves(self, binary: &[BvhNode<f32, 3>]) -> [Self; 2] {
        let (Self { first, count, .. }, node) = (self, &binary[self.node]);
        let few = (node.child_r() - node.child_l()).div_ceil(2);
        [
            Self { node: node.child_l(), first, count: few, bounds: node.child_l_aabb() },
            Self { node: node.child_r(), first: first + few, count: count - few, bounds: node.child_r_aabb() },
        ]
    }

    fn thread(self, binary: &[BvhNode<f32, 3>], leaf: usize, nodes: &mut Vec<Threaded>) {
        let (number, bounds) =
            (nodes.len(), [self.bounds.min, self.bounds.max].map(|corner| Vec3::from_array(corner.into())));
        nodes.push(Threaded { bounds, next: 0, items: self.first..self.first + self.count });
        if self.count > leaf {
            nodes[number].items = 0..0;
            self.halves(binary).into_iter().for_each(|half| half.thread(binary, leaf, nodes));
        }
        nodes[number].next = nodes.len();
    }
}

/// Its nodes, depth first, and its root. `None` if there are no boxes.
fn binary_tree(boxes: impl Iterator<Item = [Vec3; 2]>) -> Option<(Vec<BvhNode<f32, 3>>, Subtree)> {
    let mut items: Vec<BvhPrimitive> = boxes.map(BvhPrimitive).collect();
    let bounds = items.iter().fold(Aabb::empty(), |bounds, item| bounds.join(&item.aabb()));
    let root = Subtree { node: 0, first: 0, count: items.len(), bounds };
    (root.count > 0).then(|| (BinaryBvh::build_par(&mut items).nodes, root))
}

fn leaf_order(binary: &[BvhNode<f32, 3>]) -> Vec<u32> {
    binary.iter().filter_map(|node| Some(node.shape_index()? as u32)).collect()
}

impl Bvh {
    /// Also returns the boxes' numbers in the order in which leaves count them. A leaf holds at most `leaf` of them.
    pub fn new(boxes: impl Iterator<Item = [Vec3; 2]>, leaf: usize) -> (Self, Vec<u32>) {
        let mut bvh = Self::default();
        let Some((binary, root)) = binary_tree(boxes) else { return (bvh, Vec::new()) };
        bvh.root = Some(bvh.collapse(&binary, root, leaf));
        (bvh, leaf_order(&binary))
    }

    /// A binary tree that needs no stack: its nodes in depth-first order, and the boxes' numbers as its leaves count them.
    pub fn threaded(boxes: impl Iterator<Item = [Vec3; 2]>, leaf: usize) -> (Vec<Threaded>, Vec<u32>) {
        let mut nodes = Vec::new();
        let Some((binary, root)) = binary_tree(boxes) else { return (nodes, Vec::new()) };
        root.thread(&binary, leaf, &mut nodes);
        (nodes, leaf_order(&binary))
    }

    fn collapse(&mut self, binary: &[BvhNode<f32, 3>], top: Subtree, leaf: usize) -> u32 {
        if top.count <= leaf {
            return LEAF | (top.first << 4 | (top.count - 1)) as u32;
        }
        let mut branches = vec![top];
        while branches.len() < WIDTH {
            let open = (0..branches.len()).filter(|&i| branches[i].count > leaf);
            let area = |i: &usize| branches[*i].bounds.surface_area();
            let Some(widest) = open.max_by(|a, b| area(a).total_cmp(&area(b))) else { break };
            let [left, right] = branches[widest].halves(binary);
            branches[widest] = left;
            branches.push(right);
        }
        let number = self.nodes.len();
        self.nodes
            .push(WideNode { sides: [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3], children: [0; WIDTH] });
        for (lane, &branch) in branches.iter().enumerate() {
            self.nodes[number].children[lane] = self.collapse(binary, branch, leaf);
            for (axis, [low, high]) in self.nodes[number].sides.iter_mut().enumerate() {
                (low[lane], high[lane]) = (branch.bounds.min[axis], branch.bounds.max[axis]);
            }
        }
        number as u32
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
    }

    /// Calls `leaf` for each run that the ray may meet within `limit`, nearest first. It returns the new limit, as this does.
    #[inline(always)]
    pub fn traverse<S: Simd>(
        &self,
        origin: Vec3,
        direction: Vec3,
        mut limit: f32,
        mut leaf: impl FnMut(Range<usize>, f32) -> f32,
    ) -> f32 {
        let slowness = direction.map(|speed| 1.0 / if speed.abs() < 1e-20 { 1e-20 } else { speed });
        let mut stack = SmallVec::<[u64; 64]>::new();
        let Some(root) = self.root else { return limit };
        stack.push(root.into());
        // Each holds the distance to a child above the child, and sorts as the distance does.
        while let Some(top) = stack.pop() {
            let child = top as u32;
            if f32::from_bits((top >> 32) as u32) >= limit * MARGIN {
                continue;
            }
            if child & LEAF != 0 {
                let first = (child & !LEAF) as usize >> 4;
                limit = leaf(first..first + (child & 15) as usize + 1, limit);
                continue;
            }
            let (node, floor) = (&self.nodes[child as usize], stack.len());
            for at in chunks::<S>(WIDTH) {
                let (mut near, mut far) = (F::<S>::from(0.0), F::<S>::from(limit));
                for (axis, sides) in node.sides.iter().enumerate() {
                    let backward = usize::from(slowness[axis] < 0.0);
                    near = near.max((F::load(&sides[backward][at..]) - origin[axis]) * slowness[axis]);
                    far = far.min((F::load(&sides[1 - backward][at..]) - origin[axis]) * slowness[axis]);
                }
                let entries = near.abs().bits().lanes();
                for lane in (!near.gt(far * MARGIN)).lanes() {
                    let mut next = u64::from(entries[lane]) << 32 | u64::from(node.children[at + lane]);
                    for waiting in &mut stack[floor..] {
                        (*waiting, next) = (next.max(*waiting), next.min(*waiting));
                    }
                    stack.push(next);
                }
            }
        }
        limit
    }
}
