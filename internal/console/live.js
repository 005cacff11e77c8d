// Keeps pending approvals and the health of servers fresh. Every page works without it.

const pause = 1000;
const title = document.title;

async function get(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

async function getPage(address) {
  const response = await get(address);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function showCount(count) {
  const badge = document.querySelector(".count");
  badge.textContent = count;
  badge.hidden = count === 0;
  document.title = count === 0 ? title : `(${count}) ${title}`;
}

// No card moves or goes, so that a click cannot land on another than it was meant for.
async function refreshApprovals(list, stamps) {
  const shown = new Set();
  for (const card of list.querySelectorAll("[data-stamp]")) {
    const waits = stamps.includes(card.dataset.stamp);
    shown.add(card.dataset.stamp);
    card.classList.toggle("gone", !waits);
  }
  if (stamps.every((stamp) => shown.has(stamp))) return;
  const page = await getPage("approvals");
  for (const card of page.querySelectorAll("[data-stamp]")) {
    if (shown.has(card.dataset.stamp)) continue;
    list.querySelector(".empty")?.remove();
    list.append(card);
  }
}

async function refreshServers(shown) {
  const page = await getPage("./");
  const fresh = page.querySelector("[data-servers]");
  if (!fresh || fresh.isEqualNode(shown)) return;
  const focused = document.activeElement.value;
  shown.replaceWith(fresh);
  [...fresh.querySelectorAll("button")].find((button) => button.value === focused)?.focus();
}

async function refresh() {
  const response = await get("waiting");
  const stamps = await response.json();
  showCount(stamps.length);

  const approvals = document.querySelector("[data-approvals]");
  if (approvals) await refreshApprovals(approvals, stamps);

  const servers = document.querySelector("[data-servers=busy]");
  if (servers) await refreshServers(servers);
}

for (;;) {
  const reached = await refresh().then(() => true, () => false);
  document.querySelector(".offline").hidden = reached;
  await new Promise((resolve) => setTimeout(resolve, pause));
}
