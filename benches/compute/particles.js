class Particle {
  constructor(seed) {
    this.x = seed % 800;
    this.y = seed % 600;
    this.dx = Math.cos(seed);
    this.dy = Math.sin(seed);
  }

  move(dt) {
    this.x += this.dx * dt;
    this.y += this.dy * dt;
    if (this.x < 0 || this.x > 800) this.dx = -this.dx;
    if (this.y < 0 || this.y > 600) this.dy = -this.dy;
  }
}
const particles = Array.from({ length: 5000 }, (_, index) => new Particle(index));
for (let frame = 0; frame < 500; frame++) {
  for (const particle of particles) {
    particle.move(1.5);
  }
}
