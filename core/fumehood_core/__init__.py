"""What the zones share: types, confinement, and the clients for gateway and sandbox."""
