FROM python:3.11-slim

WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY ratings ratings
COPY league league
COPY templates templates
RUN pip install --no-cache-dir --constraint constraints.txt . \
    && useradd --system ladderhouse \
    && install --directory --owner ladderhouse --mode 700 /data

USER ladderhouse
WORKDIR /data
ENV LADDERHOUSE_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["ladderhouse"]
CMD ["serve", "--host", "0.0.0.0"]
