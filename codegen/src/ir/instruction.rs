//! A view of one instruction or debug record.

use std::fmt;

use super::text;

/// instruction := ("%" result "=")? opcode operands ("," "!" kind node)*
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    pub result: Option<&'a str>,
    /// `call` for every kind of call; `#dbg_declare` and its kin for a debug record.
    pub opcode: &'a str,
    /// With flags in front, as written.
    pub operands: &'a str,
    /// With their leading comma.
    pub attachments: &'a str,
}

impl<'a> Instruction<'a> {
    pub fn parse(line: &'a str) -> Self {
        if line.starts_with("#dbg_") {
            let (opcode, rest) = line.split_at(line.find('(').unwrap_or(line.len()));
            return Self { result: None, opcode, operands: text::bracketed(rest).0, attachments: "" };
        }
        let result = if line.starts_with('%') { text::names(line, b'%').next() } else { None };
        let mut rest = result.map_or(line, |name| &line[name.len() + "% = ".len()..]);
        for marker in ["tail ", "musttail ", "notail "] {
            rest = rest.strip_prefix(marker).unwrap_or(rest);
        }
        let mut end = rest.len();
        // Only attachments end with a node's number, or with `!{}`.
        while rest[..end].trim_end_matches(|last: char| last.is_ascii_digit()).ends_with(['!', '}'])
            && let Some(comma) = rest[..end].rfind(", !").filter(|&comma| !rest[comma..end].contains([')', '"']))
        {
            end = comma;
        }
        let (opcode, operands) = rest[..end].split_once(' ').unwrap_or((&rest[..end], ""));
        Self { result, opcode, operands, attachments: &rest[end..] }
    }

    pub fn is_debug_record(&self) -> bool {
        self.opcode.starts_with('#')
    }

    pub fn operand_list(&self) -> Vec<&'a str> {
        text::list(self.operands)
    }

    /// The value of one operand, or an empty text.
    pub fn value(&self, index: usize) -> &'a str {
        self.operand_list().get(index).map_or("", |operand| text::value(operand))
    }

    /// The node of its `!dbg`.
    pub fn location(&self) -> Option<&'a str> {
        attachment(self.attachments, "dbg")
    }

    /// The text that gives another instruction this one's location.
    pub fn same_location(&self) -> String {
        self.location().map(|node| format!(", !dbg {node}")).unwrap_or_default()
    }

    pub fn call(&self) -> Option<Call<'a>> {
        if self.opcode != "call" {
            return None;
        }
        let after_type = text::first_type(self.operands).1;
        let callee = match after_type.strip_prefix('(') {
            Some(_) => text::bracketed(after_type).1.trim_start(),
            None => after_type,
        };
        let returns = self.operands[..self.operands.len() - callee.len()].trim_end();
        let length = match callee.as_bytes().first()? {
            &sigil @ (b'@' | b'%') => text::name_ranges(callee, sigil).next()?.end,
            _ if callee.starts_with("asm ") => callee.rfind('"')? + 1,
            _ => callee.find('(')?,
        };
        let (arguments, attributes) = text::bracketed(&callee[length..]);
        let arguments = text::list(arguments).into_iter().map(str::to_owned).collect();
        let (result, attachments) = (self.result, self.attachments);
        Some(Call { result, returns, callee: &callee[..length], arguments, attributes, attachments })
    }

    /// What a load, store or atomic instruction touches.
    pub fn access(&self) -> Option<Access<'a>> {
        let (pointer, value) = match self.opcode {
            "load" | "store" => (1, 0),
            "atomicrmw" | "cmpxchg" => (0, 1),
            _ => return None,
        };
        let operands = self.operand_list();
        let pointer = ORDERINGS.iter().fold(text::first_type(operands[pointer]).1, |pointer, ordering| {
            pointer.strip_suffix(ordering).filter(|rest| rest.ends_with(' ')).map_or(pointer, str::trim_end)
        });
        Some(Access { pointer, ty: text::first_type(operands[value]).0 })
    }

    pub fn is_atomic(&self) -> bool {
        matches!(self.opcode, "atomicrmw" | "cmpxchg" | "fence") || self.operands.starts_with("atomic ")
    }

    pub fn alloca(&self) -> Option<Alloca<'a>> {
        let name = self.result.filter(|_| self.opcode == "alloca")?;
        let operands = self.operand_list();
        let count = operands[1..].iter().copied().find(|operand| operand.starts_with('i'));
        let align = operands.iter().find_map(|operand| operand.strip_prefix("align ")?.parse().ok()).unwrap_or(16);
        Some(Alloca { name, element: operands[0], count, align })
    }

    /// The type of the result. For `extractvalue`, which needs the module's types, that of its operand.
    pub fn result_type(&self) -> String {
        let operands = self.operand_list();
        let type_of = |index: usize| operands.get(index).map_or("", |operand| text::first_type(operand).0);
        match self.opcode {
            "alloca" | "getelementptr" => "ptr".to_owned(),
            "icmp" | "fcmp" => match type_of(0).split_once(" x ") {
                Some((lanes, _)) => format!("{lanes} x i1>"),
                None => "i1".to_owned(),
            },
            "select" | "atomicrmw" | "va_arg" => type_of(1).to_owned(),
            "cmpxchg" => format!("{{ {}, i1 }}", type_of(1)),
            "extractelement" => type_of(0).split_once(" x ").map_or("", |(_, lane)| lane.trim_end_matches('>')).into(),
            "shufflevector" => {
                let (lanes, lane) = (type_of(2).split_once(" x "), type_of(0).split_once(" x "));
                format!("{} x {}", lanes.unwrap_or_default().0, lane.unwrap_or_default().1)
            }
            _ => match text::words(self.operands).iter().position(|word| *word == "to") {
                Some(to) => text::words(self.operands)[to + 1..].join(" "),
                None => type_of(0).to_owned(),
            },
        }
    }
}

pub const ORDERINGS: [&str; 6] = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    pub pointer: &'a str,
    pub ty: &'a str,
}

/// The node attached as `!kind` in an instruction's attachments or a function's or variable's header.
pub fn attachment<'a>(text: &'a str, kind: &str) -> Option<&'a str> {
    let rest = &text[text.rfind(&format!("!{kind} !"))? + kind.len() + 2..];
    rest.split([',', ' ']).next()
}

/// Printing it gives the instruction back, so a changed copy is an edit.
#[derive(Clone, Debug)]
pub struct Call<'a> {
    pub result: Option<&'a str>,
    /// Flags, attributes and the type, as written.
    pub returns: &'a str,
    /// With its sigil.
    pub callee: &'a str,
    pub arguments: Vec<String>,
    pub attributes: &'a str,
    pub attachments: &'a str,
}

impl<'a> Call<'a> {
    /// `None` for an indirect call.
    pub fn function(&self) -> Option<&'a str> {
        self.callee.strip_prefix('@')
    }

    pub fn value(&self, index: usize) -> &str {
        self.arguments.get(index).map_or("", |argument| text::value(argument))
    }
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(result) = self.result {
            write!(f, "%{result} = ")?;
        }
        let Self { returns, callee, attributes, attachments, .. } = self;
        write!(f, "call {returns} {callee}({}){attributes}{attachments}", self.arguments.join(", "))
    }
}

/// The call in `line`, if it is one of the function `name`.
pub fn call_of<'a>(line: &'a str, name: &str) -> Option<Call<'a>> {
    line.contains(name).then(|| Instruction::parse(line).call())?.filter(|call| call.function() == Some(name))
}

#[derive(Clone, Copy, Debug)]
pub struct Alloca<'a> {
    pub name: &'a str,
    pub element: &'a str,
    /// With its type.
    pub count: Option<&'a str>,
    pub align: u64,
}

impl Alloca<'_> {
    /// `None` when only the running program knows.
    pub fn fixed_count(&self) -> Option<u64> {
        self.count.map_or(Some(1), |count| text::value(count).parse().ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_prints_as_it_was_read() {
        let line = "%r = call noundef i32 (ptr, ...) @printf(ptr noundef @s, double 1.0) #3, !dbg !7, !tbaa !8";
        let instruction = Instruction::parse(line);
        let call = instruction.call().unwrap();
        assert_eq!((call.function(), call.value(0), instruction.location()), (Some("printf"), "@s", Some("!7")));
        assert_eq!(call.to_string(), line);
    }

    #[test]
    fn results_have_types() {
        for (line, wanted) in [
            ("%a = sext i32 %b to i64, !dbg !1", "i64"),
            ("%a = fcmp fast olt <2 x float> %b, %c", "<2 x i1>"),
            ("%a = load atomic volatile %struct.s, ptr %p monotonic, align 4", "%struct.s"),
            ("%a = select i1 %b, ptr %c, ptr null", "ptr"),
            ("%a = call { double, double } @cexp(double %b, double %c)", "{ double, double }"),
        ] {
            assert_eq!(Instruction::parse(line).result_type(), wanted);
        }
    }
}
