package packs_test

import (
	"strings"
	"testing"

	"wicket.example/wicket/internal/model/packs"
)

func shop() sample {
	return sample{packs.Compose(), map[string]string{
		"compose.yaml": `name: shop
include: [../shop-extras/none.yaml, lib/compose.yaml]
x-common: &common
  networks: [«back», default]
  depends_on: &needs
    «db»: {condition: service_healthy}   # first
x-mount: &mount «data»:/backup

services:
  # The front.
  «web»:
    <<: *common
    image: db
    environment:
      URL: postgres://db:5432/shop
    links: ["«db»:database"]
    secrets: [«token»]
    volumes:
      - ./data:/data
      - C:\data:/windows
      - {type: bind, source: data, target: /bound}

  worker:
    extends: {service: «web»}
    network_mode: "service:«db»"
    volumes_from: ['«db»:ro', container:db]
    volumes: [*mount]
    secrets: [{source: «token», target: again}]
    depends_on:
      <<: *needs
      «cache»:
        condition: service_started

  «db»:
    image: postgres
    volumes:
      - «data»:/var/lib/data:rw
      - ${EXTRA:-«data»}:/extra
      - type: volume
        source: «data»
        target: /long
    networks:
      «back»:

volumes:
  «data»:
networks: {«back»: {}}
secrets:
  "«token»":
    file: ./token
`,
		"compose.override.yaml": "services:\r\n  «db»:\r\n    ports: !override [5432]\r\n    links: !reset null\r\n  debug:\r\n    depends_on: [«db», «web»]\r\n",
		"more/prod.yml":         "services:\n  «web»: {ports: ['80:80']}\n",
		"lib/compose.yaml":      "services:\n  «cache»: {image: redis}\n",
		"apart/compose.yaml":    "services:\n  db: {image: mysql}\n  app: {image: app, depends_on: [db]}\n",
		"prometheus.yml":        "scrape_configs: [{job_name: db}]\n",
		"broken.yml":            "db: [\n",
	}}
}

func TestAComposeRenameChangesTheNameAndItsReferencesAlone(t *testing.T) {
	shop().checkRenames(t, "service/db", "service/web", "service/cache", "volume/data", "network/back", "secret/token")
}

func TestAComposeProjectSurvivesRandomChangeSets(t *testing.T) { shop().shake(t) }

func TestARenameTellsOfAHostNameThatItCannotFollow(t *testing.T) {
	faults := shop().open(t).Stage(`{"op":"rename","at":"service/db","to":"store"}`).Faults
	if len(faults) != 1 || faults[0].Message != "db is still a word in service/web/environment/URL" {
		t.Errorf("got %+v", faults)
	}
}

func TestARenameOfAVolumeWarnsOfItsData(t *testing.T) {
	has(t, shop().open(t).Stage(`{"op":"rename","at":"volume/data","to":"store"}`).Faults[0].Message, "empty volume")
}

func TestWhatWouldBreakAComposeProjectIsRefused(t *testing.T) {
	shop().checkRefusals(t, map[string]string{
		`{"op":"remove","at":"volume/data"}`:                                             "service/db/volumes/data:~1var~1lib~1data:rw",
		`{"op":"remove","at":"service/cache"}`:                                           "service/worker/depends_on/cache",
		`{"op":"remove","at":"file/compose.yaml"}`:                                       "it holds service/web",
		`{"op":"rename","at":"file/compose.yaml","to":"x"}`:                              "named after its file",
		`{"op":"rename","at":"volume/data","to":"./data"}`:                               "has not the right form",
		`{"op":"rename","at":"service/db","to":"apart:store"}`:                           "that of its file",
		`{"op":"rename","at":"service/db","to":"debug"}`:                                 "not free",
		`{"op":"rename","at":"network/back","to":"default"}`:                             "without being named",
		`{"op":"create","at":"service/db/depends_on/web"}`:                               "[cycle]",
		`{"op":"create","at":"service/db/volumes","value":"logs:/var/log"}`:              `there is no volume "logs"`,
		`{"op":"update","at":"service/db/imgae","value":"x"}`:                            "did you mean image",
		`{"op":"update","at":"file/compose.yaml/services/x","value":{"image":"x"}}`:      "services",
		`{"op":"create","at":"volume/logs","file":"notes.yaml"}`:                         "would not be read",
		`{"op":"create","at":"service/x","file":"prometheus.yml","value":{"image":"x"}}`: "no place for an element",
	})
}

func TestComposeElementsAreWrittenWhereTheyBelong(t *testing.T) {
	for operations, want := range map[string][]string{
		`{"op":"create","at":"volume/logs"}`:                                                                    {"b/compose.yaml", "   data:\n+  logs: {}\n"},
		`{"op":"create","at":"volume/apart:logs"}`:                                                              {"b/apart/compose.yaml", "+volumes:\n+  logs: {}\n"},
		`{"op":"create","at":"service/new:app","value":{"image":"a"}}`:                                          {"b/new/compose.yaml", "+services:\n+  app:\n+    image: a\n"},
		`{"op":"create","at":"service/worker@more~1prod.yml","value":{"scale":2}}`:                              {"b/more/prod.yml", "+  worker:\n+    scale: 2\n"},
		`{"op":"update","at":"service/web@more~1prod.yml/restart","value":"always"}`:                            {"+  web: {restart: always, ports: ['80:80']}"},
		`{"op":"update","at":"volume/data/driver","value":"local"}`:                                             {"   data:\n+    driver: local\n"},
		`{"op":"update","at":"file/compose.yaml/name","value":"store"}`:                                         {"-name: shop\n+name: store\n"},
		`{"op":"remove","at":"service/debug"}`:                                                                  {"-  debug:\r\n-    depends_on: [db, web]\r\n"},
		`{"op":"remove","at":"service/db/volumes/data:/var/lib/data:rw"}`:                                       {"-      - data:/var/lib/data:rw\n"},
		`{"op":"update","at":"service/worker/depends_on/cache/condition","value":"service_healthy"}`:            {"+        condition: service_healthy"},
		`{"op":"remove","at":"service/apart:db"},{"op":"create","at":"service/apart:db","value":{"image":"b"}}`: {"+  db: {image: b}\n   app:"},
	} {
		has(t, shop().open(t).Stage(operations).Diff, want...)
	}
}

func TestRemovingAnElementRemovesAllItsParts(t *testing.T) {
	m := shop().open(t)
	has(t, m.Text("read", `{"at":"service/web"}`), "also defined as service/web@more~1prod.yml")
	m.Change(`{"op":"remove","at":"service/web"}`, `{"op":"remove","at":"service/worker"}`, `{"op":"remove","at":"service/debug"}`)
	for path, text := range m.Files() {
		if strings.Contains(text, "web") {
			t.Errorf("%s is\n%s", path, text)
		}
	}
}
