// Least squares with no library, for `slr conform -- node scripts/adapters/householder.js`.

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const norm = (a) => Math.sqrt(dot(a, a));

// Reflect the columns of [X y] until X is the triangle R. False if X has dependent columns.
function triangulate(columns) {
  for (let j = 0; j < columns.length - 1; j++) {
    const v = columns[j].map((value, i) => (i < j ? 0 : value));
    if (norm(v) <= 1e-13 * norm(columns[j])) return false;
    v[j] += (v[j] < 0 ? -1 : 1) * norm(v);
    for (const column of columns.slice(j)) {
      const share = (2 * dot(v, column)) / dot(v, v);
      v.forEach((value, i) => (column[i] -= share * value));
    }
  }
  return true;
}

// Solve R b = right, from the last unknown to the first.
function backSubstitute(columns, right) {
  const b = [...right];
  for (let j = b.length - 1; j >= 0; j--) {
    b[j] /= columns[j][j];
    for (let i = 0; i < j; i++) b[i] -= columns[j][i] * b[j];
  }
  return b;
}

function answer({ x, y, new_x, weights, order }) {
  const p = x[0].length;
  const w = weights ?? y.map(() => 1);
  const columns = [...x[0].map((_, j) => x.map((row) => row[j])), y].map((column) =>
    column.map((value, i) => value * Math.sqrt(w[i])),
  );
  if (order || !triangulate(columns)) return { skip: true };
  const b = backSubstitute(columns, columns[p].slice(0, p));
  const df = w.filter((weight) => weight > 0).length - p;
  const sigma = norm(columns[p].slice(p)) / Math.sqrt(df);
  const inverse = b.map((_, j) => backSubstitute(columns, b.map((_, i) => +(i === j))));
  const se = b.map((_, j) => sigma * norm(inverse.map((column) => column[j])));
  return {
    df_residual: df,
    coefficients: b,
    std_errors: se,
    t_values: b.map((value, j) => value / se[j]),
    sigma,
    residuals: x.map((row, i) => y[i] - dot(row, b)),
    predicted: new_x.map((row) => dot(row, b)),
    se_fit: new_x.map((row) => sigma * norm(inverse.map((column) => dot(row, column)))),
  };
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const request = JSON.parse(line);
    console.log(JSON.stringify({ id: request.id, ...answer(request) }));
  });
