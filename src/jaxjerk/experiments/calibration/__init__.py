"""The study that fits the numbers behind `probability` to simulated motion, and checks them."""
