"""The study file and a whole run: the only place that joins the stages."""
