"""The pages of offline work, each one HTML file: a backtest, a ranking of forecasts, and topics."""
