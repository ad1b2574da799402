//! Generated lines, each with the place in the user's file that it stands for.

use frontend::{Position, Source};

/// Room for lines that are known only later.
#[derive(Clone, Copy, Debug)]
pub struct Slot(usize);

#[derive(Default)]
pub struct Output {
    /// Each with an offset in the unit's text, and its depth.
    entries: Vec<(usize, usize, Vec<String>)>,
    pub depth: usize,
}

impl Output {
    pub fn line(&mut self, at: usize, text: String) {
        self.entries.push((at, self.depth, vec![text]));
    }

    pub fn slot(&mut self, at: usize) -> Slot {
        self.entries.push((at, self.depth, Vec::new()));
        Slot(self.entries.len() - 1)
    }

    pub fn fill(&mut self, slot: Slot, text: String) {
        self.entries[slot.0].2.push(text);
    }

    /// The text has one byte for each character, as it was read.
    pub fn render(&self, source: &Source, is_marked: bool) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut expected = Position::default();
        for (at, depth, lines) in &self.entries {
            let position = source.position(*at);
            for line in lines {
                if is_marked && position != expected {
                    // flang takes a marker's file name up to the next quote, with no escapes.
                    let file = format!(" \"{}\"", position.file.replace(['"', '\n'], "?"));
                    let file = if position.file == expected.file { "" } else { &file };
                    bytes.extend(format!("#line {}{file}\n", position.line).bytes());
                }
                let indent = if is_marked { 0 } else { 2 * depth };
                let pieces = continued(line);
                let text = pieces.join("&\n&");
                bytes.extend(std::iter::repeat_n(b' ', indent).chain(text.chars().map(|c| c as u8)).chain([b'\n']));
                expected = Position { line: position.line.saturating_add(pieces.len() as u32), ..position.clone() };
            }
        }
        bytes
    }
}

/// flang quotes a whole line in each message. Pieces longer than the user's lines keep it within their statement.
fn continued(mut line: &str) -> Vec<&str> {
    const SHORTEST_PIECE: usize = 200;
    let mut pieces = Vec::new();
    let is_hint = line.starts_with('!');
    while !is_hint && let Some(past) = line.bytes().skip(SHORTEST_PIECE).position(|byte| byte == b',') {
        let (piece, rest) = line.split_at(SHORTEST_PIECE + past);
        pieces.push(piece);
        line = rest;
    }
    pieces.push(line);
    pieces
}
