FROM python:3.11-slim
COPY pyproject.toml requirements.lock README.md LICENSE /src/
COPY weekcast /src/weekcast
RUN pip install --no-cache-dir --constraint /src/requirements.lock /src && useradd --create-home weekcast
USER weekcast
WORKDIR /home/weekcast
ENTRYPOINT ["weekcast"]
