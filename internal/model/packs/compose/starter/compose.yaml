services:
  web:
    image: nginx:1.27
    ports:
      - "8080:80"
    depends_on:
      - db
    networks: [back]
  db:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: ${DB_PASSWORD:-}
    volumes:
      - data:/var/lib/postgresql/data
    networks: [back]

volumes:
  data:

networks:
  back:
