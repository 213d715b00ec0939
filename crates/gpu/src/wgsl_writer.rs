//! Prints recorded kernels as WGSL. Their numbers go to a uniform and their tables to a texture, so a shader lasts for as
//! long as the scene keeps its shape.

use std::fmt::Write;
use std::ops::Range;

use welkin_core::recorder::{Loop, Recorder, Step, TAPE, Type, note};
use welkin_core::simd::{F, Field, M, Record, U, V3};

/// A shorter run of steps is not worth a branch.
const LEAST_GUARDED: usize = 24;

pub type Float = F<Recorder>;

#[derive(Default)]
pub struct WgslWriter {
    pub wgsl: String,
    pub numbers: Vec<u32>,
    /// Whether numbers are written into the text, as suits a function that no scene changes.
    pub is_fixed: bool,
}

/// A function takes its arguments in the order in which it asks for them.
#[derive(Default)]
pub struct Arguments(Vec<String>);

impl Arguments {
    fn next<const N: usize>(&mut self, wgsl: &str, parts: [&str; N], kind: Type) -> [usize; N] {
        let name = format!("a{}", self.0.len());
        self.0.push(format!("{name}: {wgsl}"));
        parts.map(|part| note(Step::Argument(format!("{name}{part}"), kind)))
    }

    pub fn float(&mut self) -> Float {
        F(self.next("f32", [""], Type::Float)[0])
    }

    pub fn whole(&mut self) -> U<Recorder> {
        U(self.next("u32", [""], Type::Whole)[0])
    }

    pub fn switch(&mut self) -> M<Recorder> {
        M(self.next("bool", [""], Type::Mask)[0])
    }

    pub fn pair(&mut self) -> [Float; 2] {
        self.next("vec2f", [".x", ".y"], Type::Float).map(F)
    }

    pub fn vector(&mut self) -> V3<Recorder> {
        let [x, y, z] = self.next("vec3f", [".x", ".y", ".z"], Type::Float).map(F);
        V3 { x, y, z }
    }

    /// `wgsl` is the name of its struct.
    pub fn record<R: Record<Recorder>>(&mut self, wgsl: &str) -> R {
        let (name, mut record) = (format!("a{}", self.0.len()), R::zero());
        self.0.push(format!("{name}: {wgsl}"));
        record.visit("", &mut |field, lanes| {
            let member = |part: &str, kind| note(Step::Argument(format!("{name}.{field}{part}"), kind));
            match lanes {
                Field::Floats([float]) => float.0 = member("", Type::Float),
                Field::Floats(floats) => {
                    floats
                        .iter_mut()
                        .zip([".x", ".y", ".z", ".w"])
                        .for_each(|(float, part)| float.0 = member(part, Type::Float));
                }
                Field::Whole(whole) => whole.0 = member("", Type::Whole),
                Field::Mask(mask) => mask.0 = member("", Type::Mask),
            }
        });
        record
    }
}

/// A field of a record: its name, its type in WGSL, that of its parts, and their steps.
type Member = (&'static str, &'static str, Type, Vec<usize>);

fn members(mut record: impl Record<Recorder>) -> Vec<Member> {
    let mut members = Vec::new();
    record.visit("", &mut |name, lanes| {
        members.push(match lanes {
            Field::Floats(floats) => (
                name,
                ["f32", "vec2f", "vec3f", "vec4f"][floats.len() - 1],
                Type::Float,
                floats.iter().map(|float| float.0).collect(),
            ),
            Field::Whole(whole) => (name, "u32", Type::Whole, vec![whole.0]),
            Field::Mask(mask) => (name, "bool", Type::Mask, vec![mask.0]),
        });
    });
    members
}

impl WgslWriter {
    /// `returns` is a WGSL type that is made of the kernel's results. If it is `u32`, that is the one result's bits.
    pub fn function<const N: usize>(
        &mut self,
        name: &str,
        returns: &'static str,
        kernel: impl FnOnce(&mut Arguments) -> [Float; N],
    ) {
        let mut arguments = Arguments::default();
        let results = kernel(&mut arguments).map(|result| result.0).into();
        let kind = if returns == "u32" { Type::Whole } else { Type::Float };
        self.write(name, &arguments, returns, &[("", returns, kind, results)]);
    }

    /// Declares a record's struct.
    pub fn declare<R: Record<Recorder>>(&mut self, name: &str) {
        let fields: Vec<String> =
            members(R::zero()).iter().map(|(field, wgsl, ..)| format!("{field}: {wgsl}")).collect();
        let _ = writeln!(self.wgsl, "struct {name} {{ {} }}", fields.join(", "));
    }

    /// One that returns a record, as the struct of this name.
    pub fn record_function<R: Record<Recorder>>(
        &mut self,
        name: &str,
        returns: &str,
        kernel: impl FnOnce(&mut Arguments) -> R,
    ) {
        let mut arguments = Arguments::default();
        let results = members(kernel(&mut arguments));
        self.write(name, &arguments, returns, &results);
    }

    /// A member with no name is the whole result.
    fn write(&mut self, name: &str, arguments: &Arguments, returns: &str, members: &[Member]) {
        let (steps, tested) =
            TAPE.with_borrow_mut(|tape| (std::mem::take(&mut tape.steps), std::mem::take(&mut tape.tested)));
        let mut body = FunctionBody { writer: self, types: types(&steps), steps: &steps, tested: &tested };
        let results: Vec<usize> = members.iter().flat_map(|member| member.3.clone()).collect();
        let text = body.statements(0..steps.len(), &results);
        let values: Vec<String> =
            members.iter().map(|(_, wgsl, kind, parts)| format!("{wgsl}({})", body.values(parts, *kind))).collect();
        let result =
            if members[0].0.is_empty() { values.concat() } else { format!("{returns}({})", values.join(", ")) };
        let _ =
            writeln!(self.wgsl, "fn {name}({}) -> {returns} {{\n{text}return {result};\n}}", arguments.0.join(", "));
    }
}

fn types(steps: &[Step]) -> Vec<Type> {
    let mut types: Vec<Type> = Vec::new();
    for step in steps {
        types.push(match *step {
            Step::Number(_) | Step::Loop(_) | Step::After(..) => Type::Whole,
            Step::Argument(_, kind) | Step::Formula(_, _, [_, kind]) => kind,
            Step::Both(_) => Type::Mask,
            Step::Select([_, a, b]) => types[if matches!(steps[a], Step::Number(_)) { b } else { a }],
        });
    }
    types
}

/// The steps that the results need, each with the latest tested mask outside which nothing needs it. That gives back the
/// branches which the recorder went straight through.
fn guards(steps: &[Step], tested: &[usize], results: &[usize]) -> Vec<(usize, Option<usize>)> {
    fn implied(steps: &[Step], mask: usize) -> Vec<usize> {
        let parts = if let Step::Both(parts) = &steps[mask] { &parts[..] } else { &[] };
        parts.iter().flat_map(|&part| implied(steps, part)).chain([mask]).collect()
    }
    let mut conditions: Vec<Option<Vec<usize>>> = vec![None; steps.len()];
    results.iter().for_each(|&result| conditions[result] = Some(Vec::new()));
    for (number, step) in steps.iter().enumerate().rev() {
        let Some(own) = conditions[number].clone() else { continue };
        for (place, &input) in step.inputs().iter().enumerate() {
            let mut here = own.clone();
            if let (1, Step::Both([mask, _]) | Step::Select([mask, ..])) = (place, step) {
                here.extend(implied(steps, *mask).into_iter().filter(|mask| tested.contains(mask)));
            }
            conditions[input].get_or_insert_with(|| here.clone()).retain(|mask| here.contains(mask));
        }
    }
    let guard = |number: usize| {
        Some((number, conditions[number].as_ref()?.iter().copied().filter(|&mask| mask < number).max()))
    };
    (0..steps.len()).filter(|&number| !steps[number].inputs().is_empty()).filter_map(guard).collect()
}

struct FunctionBody<'a> {
    writer: &'a mut WgslWriter,
    steps: &'a [Step],
    tested: &'a [usize],
    types: Vec<Type>,
}

impl FunctionBody<'_> {
    /// Of those in a range of steps that the results need. All before it have been written.
    fn statements(&mut self, range: Range<usize>, results: &[usize]) -> String {
        let mut guards = guards(&self.steps[..range.end], self.tested, results);
        guards.retain(|&(number, _)| number >= range.start);
        let mut last_uses = vec![None; self.steps.len()];
        for &(number, _) in &guards {
            self.steps[number].inputs().iter().for_each(|&input| last_uses[input] = Some(number));
        }
        let mut text = String::new();
        for run in guards.chunk_by(|a, b| a.1 == b.1) {
            let has_loop = run.iter().any(|&(number, _)| matches!(self.steps[number], Step::Loop(_)));
            let (guard, mut inner) = (run[0].1.filter(|_| has_loop || run.len() >= LEAST_GUARDED), String::new());
            for &(number, _) in run {
                if let Step::Loop(own) = &self.steps[number] {
                    text += &format!("var state{}: array<u32, {}>;\n", own.starts[0], own.next.len());
                    inner += &self.repetition(own, number);
                    continue;
                }
                let is_kept = last_uses[number].is_none_or(|last| last > run[run.len() - 1].0)
                    || self.types[number] == Type::Mask;
                if guard.is_some() && is_kept {
                    text += &format!("var v{number}: {};\n", self.types[number].wgsl());
                } else {
                    inner += "let ";
                }
                inner += &format!("v{number} = {};\n", self.formula(number));
            }
            text += &guard.map_or(inner.clone(), |mask| format!("if v{mask} {{\n{inner}}}\n"));
        }
        text
    }

    fn repetition(&mut self, Loop { starts: [start, body], inputs, goes_on, next }: &Loop, end: usize) -> String {
        let (first, test) =
            (self.values(&inputs[..next.len()], Type::Whole), self.statements(*start..*body, &[*goes_on]));
        let (goes_on, body, next) = (
            self.value(*goes_on, Type::Mask, false),
            self.statements(*body..end, next),
            self.values(next, Type::Whole),
        );
        format!(
            "state{start} = array({first});\nloop {{\n{test}if !{goes_on} {{ break; }}\n{body}state{start} = array({next});\n}}\n"
        )
    }

    fn values(&mut self, numbers: &[usize], wanted: Type) -> String {
        numbers.iter().map(|&number| self.value(number, wanted, false)).collect::<Vec<_>>().join(", ")
    }

    fn formula(&mut self, number: usize) -> String {
        match self.steps[number] {
            Step::Formula(wgsl, ref inputs, [takes, _]) => {
                // Masks and shifts are the same in every scene.
                let is_bitwise = ["&", "^", "<<", ">>"].iter().any(|sign| wgsl.contains(sign));
                inputs.iter().fold(wgsl.into(), |text: String, &input| {
                    text.replacen('#', &self.value(input, takes, is_bitwise), 1)
                })
            }
            Step::Both([a, b]) => {
                format!("{} & {}", self.value(a, Type::Mask, false), self.value(b, Type::Mask, false))
            }
            Step::Select([mask, a, b]) => {
                let [a, b] = [a, b].map(|side| self.value(side, self.types[number], false));
                format!("select({b}, {a}, {})", self.value(mask, Type::Mask, false))
            }
            Step::After(_, ref word) => word.clone(),
            Step::Number(_) | Step::Argument(..) | Step::Loop(_) => unreachable!("they are written elsewhere"),
        }
    }

    fn value(&mut self, number: usize, wanted: Type, is_fixed: bool) -> String {
        let text = match self.steps[number] {
            Step::Number(bits) if is_fixed || self.writer.is_fixed => {
                return if wanted == Type::Float {
                    format!("({:e}f)", f32::from_bits(bits))
                } else {
                    format!("{bits}u")
                };
            }
            Step::Number(bits) => {
                let place = self.writer.numbers.len();
                self.writer.numbers.push(bits);
                format!("numbers[{}][{}]", place / 4, place % 4)
            }
            Step::Argument(ref name, _) => name.clone(),
            _ => format!("v{number}"),
        };
        if self.types[number] == wanted { text } else { format!("bitcast<{}>({text})", wanted.wgsl()) }
    }
}
