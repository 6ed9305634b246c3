use std::path::Path;

const PAGES: &str = "../ui/dist";

fn main() -> std::io::Result<()> {
    // The pages are embedded. An empty folder lets `cargo check` and the Rust tests run without Node.js.
    if !Path::new(PAGES).join("index.html").exists() {
        std::fs::create_dir_all(PAGES)?;
        println!("cargo::warning=the window will be empty: run `npm ci && npm run build` in ui/ and build again");
    }
    println!("cargo::rerun-if-changed={PAGES}");
    tauri_build::build();
    Ok(())
}
