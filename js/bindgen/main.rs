//! Writes the JavaScript glue and the types for a module.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder, name] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: jmend-bindgen MODULE FOLDER NAME".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name(name).typescript(true).omit_default_module_path(true);
    // For a new instance after a trap.
    bindgen.reset_state_function(true);
    Ok(bindgen
        .remove_name_section(std::env::var_os("JMEND_KEEP_NAMES").is_none())
        .web(true)?
        .generate(folder)?)
}
