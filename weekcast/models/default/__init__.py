"""The default model: a River regressor, its features and its constants."""
