"""Forecast hubs in the hubverse's format: their rules, the checks of a submission, and any team's model output."""
