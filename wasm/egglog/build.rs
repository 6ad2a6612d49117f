fn main() {
    // egglog recurses over terms. Natively it has 8 MB for that, and WebAssembly's default is 1.
    println!("cargo::rustc-link-arg=-zstack-size={}", 16 << 20);
}
