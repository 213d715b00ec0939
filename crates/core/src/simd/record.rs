//! Structs of lanes whose fields can be listed. That carries one from single lanes to a vector and back, and declares it in WGSL.

use super::{F, M, MAX_LANES, Scalar, Simd, U, V3};

/// The most numbers in a record.
const WORDS: usize = 48;

pub enum Field<'a, S: Simd> {
    Floats(&'a mut [F<S>]),
    Whole(&'a mut U<S>),
    Mask(&'a mut M<S>),
}

/// Declared by [`record`](crate::record).
pub trait Record<S: Simd>: Copy {
    fn zero() -> Self;

    /// `name` is its own. The fields of a record inside another count as that one's.
    fn visit(&mut self, name: &'static str, each: &mut impl FnMut(&'static str, Field<S>));

    #[inline(always)]
    fn visit_words(&mut self, mut each: impl FnMut(usize, &mut F<S>)) {
        let mut count = 0;
        let mut of_field = std::convert::identity(
            #[inline(always)]
            |_, field: Field<S>| {
                match field {
                    Field::Floats(floats) => {
                        for float in floats {
                            each(count, float);
                            count += 1;
                        }
                        return;
                    }
                    Field::Whole(whole) => {
                        let mut word = whole.as_float();
                        each(count, &mut word);
                        *whole = word.bits();
                    }
                    Field::Mask(mask) => {
                        let mut word = mask.share();
                        each(count, &mut word);
                        *mask = word.gt(0.0);
                    }
                }
                count += 1;
            },
        );
        self.visit("", &mut of_field);
    }
}

macro_rules! plain_fields {
    ($([$($count:ident)?] $type:ty = $zero:expr, |$own:ident| $field:expr;)+) => {$(
        impl<S: Simd $(, const $count: usize)?> Record<S> for $type {
            #[inline(always)]
            fn zero() -> Self {
                $zero
            }

            #[inline(always)]
            fn visit(&mut self, name: &'static str, each: &mut impl FnMut(&'static str, Field<S>)) {
                let $own = self;
                each(name, $field);
            }
        }
    )+};
}

plain_fields! {
    [] F<S> = 0.0.into(), |float| Field::Floats(std::slice::from_mut(float));
    [N] [F<S>; N] = [0.0.into(); N], |floats| Field::Floats(floats);
    [] U<S> = 0.into(), |whole| Field::Whole(whole);
    [] M<S> = false.into(), |mask| Field::Mask(mask);
}

impl<S: Simd> Record<S> for V3<S> {
    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn visit(&mut self, name: &'static str, each: &mut impl FnMut(&'static str, Field<S>)) {
        let mut parts = [self.x, self.y, self.z];
        each(name, Field::Floats(&mut parts));
        [self.x, self.y, self.z] = parts;
    }
}

/// Declares a struct of lanes that is a [`Record`].
#[macro_export]
macro_rules! record {
    ($(#[$doc:meta])* pub struct $name:ident { $($(#[$field_doc:meta])* $seen:vis $field:ident: $type:ty,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<S: $crate::simd::Simd> {
            $($(#[$field_doc])* $seen $field: $type,)+
        }

        impl<S: $crate::simd::Simd> $crate::simd::Record<S> for $name<S> {
            #[inline(always)]
            fn zero() -> Self {
                Self { $($field: $crate::simd::Record::<S>::zero(),)+ }
            }

            #[inline(always)]
            fn visit(&mut self, _: &'static str, each: &mut impl FnMut(&'static str, $crate::simd::Field<S>)) {
                $($crate::simd::Record::<S>::visit(&mut self.$field, stringify!($field), each);)+
            }
        }
    };
}

/// One vector from the first of the records. Lanes beyond them repeat the last, so they call for no other work.
#[inline(always)]
pub fn pack<S: Simd, R: Record<S>>(singles: &[impl Record<Scalar>]) -> R {
    let (mut words, mut packed) = ([[0.0; MAX_LANES]; WORDS], R::zero());
    for lane in 0..S::LANES {
        { singles[lane.min(singles.len() - 1)] }.visit_words(
            #[inline(always)]
            |word, value| words[word][lane] = value.get(),
        );
    }
    packed.visit_words(
        #[inline(always)]
        |word, value| *value = F::load(&words[word]),
    );
    packed
}

/// Into the first of the records.
#[inline(always)]
pub fn unpack<S: Simd>(mut packed: impl Record<S>, singles: &mut [impl Record<Scalar>]) {
    let mut words = [[0.0; MAX_LANES]; WORDS];
    packed.visit_words(
        #[inline(always)]
        |word, value| value.store(&mut words[word]),
    );
    for (lane, single) in singles.iter_mut().take(S::LANES).enumerate() {
        single.visit_words(
            #[inline(always)]
            |word, value| *value = words[word][lane].into(),
        );
    }
}
