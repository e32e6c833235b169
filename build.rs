//! The lessons are embedded, and Cargo cannot see that by itself.

fn main() {
    println!("cargo::rerun-if-changed=assets/lessons");
}
