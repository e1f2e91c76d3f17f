FROM golang:1.27-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags=-s -o /vidimus ./cmd/vidimus

# Debian rather than an empty image, because a PKCS#11 module needs a C library.
FROM debian:trixie-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /vidimus /usr/local/bin/
RUN install -d -o 65532 -g 65532 -m 700 /data
USER 65532:65532
ENV VIDIMUS_DATA=/data VIDIMUS_LISTEN=:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["vidimus"]
CMD ["serve"]
