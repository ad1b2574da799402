//! Turns IR that was compiled for the host into IR for a device.
//! Each file is `prepare`d when it is compiled. At link time the prepared files and the device runtime are joined
//! into one module, which `finish` lowers and retargets.

mod atomics;
mod calls;
mod checks;
mod copies;
mod escape;
mod graph;
mod kernels;
mod linkage;
mod math;
mod parking;
mod refuse;
mod retarget;
mod storage;
mod team;
mod upgrade;

use frontend::Diagnostic;

use super::debug::{self, Level};
use super::module::Module;
use crate::{Family, Remark};
pub(crate) use graph::Graph;
pub(crate) use kernels::USUAL_THREADS;

const KERNEL_PREFIX: &str = "ompcc_kernel_";
/// Of the variables through which the offload runtime finds `declare target` variables and functions.
const ADDRESS_PREFIX: &str = "ompcc_address_";
/// The attribute of the device runtime's functions.
const RUNTIME: &str = "\"ompcc-runtime\"";

/// How the user asked for one file to be compiled.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub optimise: bool,
    pub debug: Level,
}

/// `ir` is unoptimised and has full debug information, which gives later messages their lines and names.
pub fn prepare(ir: &str, settings: Settings) -> String {
    let mut module = Module::parse(ir);
    let exported = module.functions.iter().filter(|function| linkage::is_exported(function));
    let roots: Vec<_> = exported.map(|function| function.name.clone()).chain(entry_points(&module)).collect();
    graph::keep_only_reached(&mut module, &roots);
    debug::correct_variables(&mut module);
    debug::stand_alone(&mut module);
    debug::set_level(&mut module, settings.debug);
    make_portable(&mut module);
    storage::align_variables(&mut module);
    if !settings.optimise {
        // The choice travels with each function, since files built at different levels meet in one module.
        (0..module.functions.len()).for_each(|index| module.forbid_optimisation(index));
    }
    module.to_string()
}

/// The same for the device runtime, whose definitions give way to the user's.
pub fn prepare_runtime(ir: &str) -> String {
    let mut module = Module::parse(ir);
    math::define_paired_results(&mut module);
    make_portable(&mut module);
    linkage::mark_as_runtime(&mut module);
    module.to_string()
}

fn make_portable(module: &mut Module) {
    linkage::forget_host(module);
    calls::copy_by_value_parameters(module);
    calls::pack_variable_arguments(module);
    math::call_runtime_for_intrinsics(module);
}

/// What `-Rpass=openmp` says about one prepared file.
pub fn remarks(ir: &str) -> Vec<Remark> {
    storage::place_variables(&mut Module::parse(ir), storage::Knowledge::OneFile)
}

/// A module that is ready for the device's back end.
pub struct Finished {
    pub ir: String,
    pub optimise: bool,
    pub debug: Level,
    /// Whether it calls libdevice or ocml.
    pub uses_math_library: bool,
}

/// `ir` is the prepared files and the prepared runtime, linked.
pub fn finish(ir: &str, family: Family, arch: &str) -> Result<Finished, Vec<Diagnostic>> {
    let mut module = Module::parse(ir);
    let roots: Vec<_> = entry_points(&module).collect();
    upgrade::adapt_calls(&mut module);
    linkage::resolve_aliases(&mut module);
    linkage::resolve_weak_functions(&mut module);
    refuse::what_devices_lack(&module, &roots, family)?;
    storage::place_variables(&mut module, storage::Knowledge::WholeProgram);
    team::make_regions_coroutines(&mut module).map_err(|bug| vec![bug])?;
    kernels::set_launch_bounds(&mut module, family);
    kernels::add_prologues(&mut module);
    graph::keep_only_reached(&mut module, &roots);

    let debug = debug::level(&module);
    let wanted = kernels::all(&module).any(|kernel| !module.has_attribute(kernel, "optnone"));
    // As with CUDA, a GPU's code is slow only where someone means to debug it. vgpu is there to be debugged.
    let optimise = if family == Family::Vgpu { wanted && debug != Level::Full } else { wanted || debug != Level::Full };
    let needs = kernels::needs(&module, &Graph::of(&module), optimise);
    linkage::internalise(&mut module);
    module.append(&needs);
    let mut uses_math_library = false;
    if family == Family::Vgpu {
        checks::instrument(&mut module);
    } else {
        uses_math_library = math::call_vendor_library(&mut module, family, arch);
        atomics::give_device_scope(&mut module, family);
    }
    retarget::retarget(&mut module, family, optimise, debug);
    Ok(Finished { ir: module.to_string(), optimise, debug, uses_math_library })
}

pub(crate) fn is_entry_point(name: &str) -> bool {
    name.starts_with(KERNEL_PREFIX) || name.starts_with(ADDRESS_PREFIX)
}

fn entry_points(module: &Module) -> impl Iterator<Item = String> {
    let variables = module.globals.iter().filter(|global| !global.is_declaration()).map(|global| &global.name);
    kernels::all(module).map(|kernel| &kernel.name).chain(variables).filter(|name| is_entry_point(name)).cloned()
}
