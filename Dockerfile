FROM python:3.11-slim AS build
WORKDIR /source
# Only what .dockerignore allows.
COPY . .
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheels .

FROM python:3.11-slim
COPY requirements.txt /tmp/
RUN pip install --no-cache-dir -r /tmp/requirements.txt
COPY --from=build /wheels /tmp/wheels
RUN pip install --no-cache-dir --no-deps /tmp/wheels/*.whl \
    && useradd --create-home --home-dir /var/lib/support-bot support

ENV SUPPORT_DATA_DIR=/var/lib/support-bot
USER support
WORKDIR /var/lib/support-bot
EXPOSE 8000
ENTRYPOINT ["support-bot"]
CMD ["serve", "--host", "0.0.0.0"]
