fn main() {
    std::process::exit(footbridge::run());
}
