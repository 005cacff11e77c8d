FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /wicket ./cmd/wicket \
 && .github/notices > THIRD_PARTY_NOTICES.txt

# To run stdio servers, build on this image and add their runtime, such as nodejs and npm.
FROM alpine:3.22
RUN apk add --no-cache ca-certificates tini \
 && adduser -D -u 10001 wicket \
 && mkdir -m 700 /data && chown wicket /data
COPY --from=build /wicket /usr/local/bin/wicket
COPY --from=build /src/LICENSE /src/THIRD_PARTY_NOTICES.txt /usr/share/doc/wicket/
USER 10001
ENV WICKET_CONFIG=/etc/wicket/config.json WICKET_DATA=/data
VOLUME /data
EXPOSE 8080
# tini reaps what stdio servers leave behind.
ENTRYPOINT ["tini", "--", "wicket"]
# This needs http.tls in the config. Behind a proxy that ends TLS, add --allow-plain.
CMD ["serve", "--http", ":8080"]
