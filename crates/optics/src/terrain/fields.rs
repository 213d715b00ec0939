//! How low, level land is parcelled. Each farm is a Voronoi cell with a direction of its own, and is cut into strips, and those into fields.

use welkin_core::noise::smooth::{Place, hashes};
use welkin_core::simd::{F, Simd, U, V2};

use crate::span::Span;

const FARM_M: f32 = 950.0;
/// A strip's width, and a field's length over that.
const STRIP_M: Span = Span(105.0, 230.0);
const ASPECT: Span = Span(0.9, 2.3);
/// The widths of the noises that bend the boundaries, and how far a unit of their slopes does.
const BENDS_M: [[f32; 2]; 2] = [[520.0, 24.0], [110.0, 2.2]];

static NEIGHBOURS: [[f32; 2]; 9] =
    [[0., 0.], [1., 0.], [-1., 0.], [0., 1.], [0., -1.], [1., 1.], [-1., 1.], [1., -1.], [-1., -1.]];

/// A place in a field.
#[derive(Clone, Copy)]
pub struct Parcel<S: Simd> {
    pub name: [U<S>; 2],
    /// The shortest way to its boundary, as x and z.
    pub to_boundary_m: V2<S>,
    /// To the lane between two farms.
    pub lane_m: F<S>,
    /// From the middle of its field: along the strip and across it, and as x and z.
    pub own_m: V2<S>,
    pub from_middle_m: V2<S>,
}

impl<S: Simd> Parcel<S> {
    #[inline(always)]
    pub fn at(mut place_m: Place<S>) -> Self {
        for [width_m, bend_m] in BENDS_M {
            place_m = place_m.moved(place_m.over(width_m).square().perlin(24).slope * bend_m);
        }
        let (square, zero, far) = (place_m.over(FARM_M).square(), F::<S>::from(0.0), F::<S>::from(9.0));
        // The ways from the nearest farm and from the next, and the first one's hashes.
        let [x, y, next_x, next_y, turn, size] = S::fold_rows(
            &NEIGHBOURS,
            [far, far, far, far, zero, zero],
            #[inline(always)]
            |_| true.into(),
            #[inline(always)]
            |[x, y, next_x, next_y, turn, size], [dx, dy]| {
                let hash = hashes([square.cell[0] + dx.int(), square.cell[1] + dy.int()], 23);
                let (own, first, second) =
                    (square.within - V2::new(dx + hash.x, dy + hash.y), V2::new(x, y), V2::new(next_x, next_y));
                let is_first = own.dot(own).lt(first.dot(first));
                let second = first.when(is_first, own.when(own.dot(own).lt(second.dot(second)), second));
                let first = own.when(is_first, first);
                let own_size = (hash.x * 37.0 + hash.y * 91.0).fract();
                [first.x, first.y, second.x, second.y, hash.z.when(is_first, turn), own_size.when(is_first, size)]
            },
        );
        let (first, second) = (V2::new(x, y) * FARM_M, V2::new(next_x, next_y) * FARM_M);
        let apart_m = (first - second).length() + 1e-3;
        let lane_m = (second.dot(second) - first.dot(first)) * 0.5 / apart_m;

        let (axis, farm) = (V2::of_turns(turn), (turn * 1024.0).int() + ((size * 1024.0).int() << 10));
        let (width_m, strips) = (STRIP_M.mix(size), first.dot(axis.perp()) / STRIP_M.mix(size));
        let strip = hashes([farm, strips.floor().int()], 24);
        let length_m = width_m * ASPECT.mix(strip.x);
        let fields = first.dot(axis) / length_m + strip.y;
        let own_m = V2::new((fields.fract() - 0.5) * length_m, (strips.fract() - 0.5) * width_m);
        let edges_m = V2::new(length_m * 0.5 - own_m.x.abs(), width_m * 0.5 - own_m.y.abs());
        let to_edge_m = V2::new(edges_m.x * own_m.x.signum(), 0.0)
            .when(edges_m.x.lt(edges_m.y), V2::new(0.0, edges_m.y * own_m.y.signum()))
            .rotated(axis);
        Self {
            name: [farm + (strips.floor().int() << 20), fields.floor().int()],
            to_boundary_m: ((first - second) * (lane_m / apart_m)).when(lane_m.lt(to_edge_m.length()), to_edge_m),
            lane_m,
            own_m,
            from_middle_m: own_m.rotated(axis),
        }
    }
}
