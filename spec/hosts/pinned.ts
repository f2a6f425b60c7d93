/** What programs/scenario.js gives. Change a digest only where a change of bits is meant. */
export const pinned = (backend) => ({
  backend,
  found: { explanations: 3, clauses: 2 },
  digests: {
    ppo: "22ef4519475b3c3be6590c0ff0465339fba45b5985d27c9b6a146cfa58e5ac1d",
    gaussian: "bcc8b2f2db82a5304a393efc36c245499e8efd9175b7eaa46a61fcedb95bb198",
    cnn: "f4e2b2cf334394c09411ff4a81181f98f4b5f582c0963cbd3af5bae8bde51f3c",
    explain: "442ea70a67bbb91f8ae1d1041c1c90f7e32312c491e15036b66dfedc2d6752bd",
    rules: "f69b4236711cd5ea8cb363b77ad38a52369798426d1af31d055ba445cea2ff9e",
  },
});
