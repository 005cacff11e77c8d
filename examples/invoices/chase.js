await call("database/import", {table: "invoices", path: "invoices.csv"});
const debts = await call("database/query", {
  sql: `SELECT customer, SUM(amount) AS owed FROM invoices
        WHERE status = 'unpaid' GROUP BY customer ORDER BY owed DESC LIMIT 3`,
});
for (const [customer, owed] of debts.data.rows) {
  const task = await call("tasks/upsert", {title: `Ask the ${customer} to pay ${owed} euros`});
  console.log(`Task ${task.data.id}: ${task.data.title}`);
}
