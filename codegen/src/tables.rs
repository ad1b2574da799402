//! The C text that goes with a plan in either language: sites, locks, kernel descriptors and entry points.

use crate::Options;
use crate::plan::{Kernel, Mode, Plan, Side};
use frontend::Unit;
use frontend::directive::Leaf;
use frontend::unit::{DeclareTarget, SymbolKind};
use std::fmt::Write;
use std::hash::{Hash, Hasher};

/// Tells this file's device symbols from every other file's.
pub fn file_hash(unit: &Unit, options: &Options) -> String {
    let mut hasher = std::hash::DefaultHasher::new();
    (&unit.source.text, &options.salt).hash(&mut hasher);
    format!("{:012x}", hasher.finish() >> 16)
}

/// A C string literal that holds exactly `text`.
pub fn c_string(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Defines `ompcc_site_N`, `ompcc_critical_N` and, on the host, `ompcc_descriptor_N` and the routines of libomp's that
/// the object answers for.
pub fn definitions(unit: &Unit, plan: &Plan, side: Side, options: &Options) -> String {
    let mut text = String::new();
    for (index, site) in plan.sites.iter().enumerate() {
        let region = &unit[site.region];
        let (at, function) = (unit.source.position(region.at.start), &unit[unit[region.function].symbol].name);
        let source = c_string(&format!(";{};{function};{};0;;", at.file, at.line));
        writeln!(text, "static const ompcc_site ompcc_site_{index} = {{0, {:#x}, 0, 0, {source}}};", site.flags)
            .unwrap();
    }
    for (index, name) in plan.locks.iter().enumerate() {
        // On the host it is the lock that clang and flang use for the same name.
        let (symbol, linkage) = match side {
            Side::Host => (format!(".gomp_critical_user_{name}.var"), "common"),
            Side::Device => (format!("ompcc_critical_section_{name}"), "weak"),
        };
        let symbol = c_string(&symbol);
        writeln!(
            text,
            "int ompcc_critical_{index}[8] __asm__({symbol}) __attribute__((__{linkage}__, __aligned__(8)));"
        )
        .unwrap();
    }
    if side == Side::Device {
        return text;
    }
    for (index, kernel) in plan.kernels.iter().enumerate() {
        let mode = ["OMPCC_SPMD", "OMPCC_GENERIC_SPMD", "OMPCC_GENERIC"][kernel.mode as usize];
        let flags = [(kernel.reduces, "OMPCC_KERNEL_REDUCES"), (!kernel.has_teams, "OMPCC_KERNEL_ONE_TEAM")];
        let flags: Vec<_> = flags.into_iter().filter_map(|(is_set, name)| is_set.then_some(name)).collect();
        let flags = if flags.is_empty() { "0".to_owned() } else { flags.join(" | ") };
        let fields = format!("&link_offloading_objects_with_ompcc_or_ompfc, \"{}\", {mode}, {flags}, 0", kernel.name);
        writeln!(text, "static ompcc_kernel ompcc_descriptor_{index} = {{{fields}}};").unwrap();
    }
    if plan.outlined.iter().any(|it| matches!(unit[it.region].leaf, Leaf::Target | Leaf::Teams)) {
        text += "OMPCC_TEAM_ROUTINES\n";
    }
    let mut named = unit.uses.iter().map(|found| &unit[found.symbol]);
    if !options.simd_only && named.any(|it| it.name == "omp_init_lock" && it.definition.is_none()) {
        text += "OMPCC_LOCK_ROUTINE\n";
    }
    text
}

/// A kernel's entry point, on one line. Each parameter has a name and says whether it is a pointer.
pub fn kernel_entry(kernel: &Kernel, region: &str, parameters: &[(String, bool)]) -> String {
    let (mut declared, mut words) = (String::new(), String::new());
    let pointer = if kernel.has_exclusive_data { "void *__restrict " } else { "void *" };
    for (name, is_pointer) in parameters {
        let (ty, member) = if *is_pointer { (pointer, "pointer") } else { ("long ", "bits") };
        write!(declared, ", {ty}{name}").unwrap();
        write!(words, "{{.{member} = {name}}}, ").unwrap();
    }
    let (keeps_state, level) = (u8::from(kernel.keeps_state), u8::from(kernel.is_parallel));
    let run = match kernel.mode {
        Mode::Spmd => format!("ompcc_run_spmd(ompcc_this_launch, {region}, ompcc_captures, {keeps_state}, {level})"),
        Mode::GenericSpmd => {
            format!("ompcc_run_generic_spmd(ompcc_this_launch, {region}, ompcc_captures, {keeps_state})")
        }
        Mode::Generic => format!("ompcc_run_generic(ompcc_this_launch, {region}, ompcc_captures)"),
    };
    let words = if words.is_empty() { "{0}" } else { words.trim_end_matches(", ") };
    format!(
        "void {}(ompcc_launch *ompcc_this_launch{declared}) {{ ompcc_word ompcc_captures[] = {{{words}}}; \
         ompcc_launch_bound({}); {run}; }}",
        kernel.name, kernel.most_threads
    )
}

/// A `declare target` variable or indirect function that the offload runtime must know.
pub struct Global<'a> {
    pub name: &'a str,
    pub declared: DeclareTarget,
    pub kind: SymbolKind,
    /// C expressions.
    pub address: String,
    pub bytes: String,
}

/// On the host an entry in the object's table; on a device the variable that it names.
pub fn global(global: &Global, file_hash: &str, index: usize, side: Side) -> String {
    let (symbol, address) = (format!("ompcc_address_{file_hash}_{index}"), &global.address);
    if side == Side::Device {
        return format!("void *{symbol} = (void *){address};\n");
    }
    let flags = match global.kind {
        SymbolKind::Function => "OMPCC_GLOBAL_FUNCTION",
        _ if global.declared.is_link => "OMPCC_GLOBAL_LINK",
        _ => "0",
    };
    format!(
        "OMPCC_GLOBAL(ompcc_global_{index}, {address}, {}, {flags}, {}, \"{symbol}\");\n",
        global.bytes,
        c_string(global.name)
    )
}

/// What the host's table says of `requires`.
pub fn requirements(unit: &Unit) -> &'static str {
    match unit.requirements.unified_memory {
        true => "OMPCC_GLOBAL(ompcc_requirement, 0, 0, OMPCC_GLOBAL_UNIFIED_MEMORY, \"\", \"\");\n",
        false => "",
    }
}
