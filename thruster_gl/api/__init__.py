"""The public interface of the simulation: `Fleet`, its handles and their properties."""
