FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/goldboard \
    && /opt/goldboard/bin/pip install --no-cache-dir -c requirements.txt ".[production]"

FROM python:3.11-slim
COPY --from=build /opt/goldboard /opt/goldboard
RUN useradd --uid 10001 --create-home goldboard && install -d -o goldboard -m 700 /data
USER 10001
WORKDIR /home/goldboard
ENV PATH=/opt/goldboard/bin:$PATH GOLDBOARD_DATA=/data PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["goldboard", "web", "--host", "0.0.0.0", "--port", "8000"]
