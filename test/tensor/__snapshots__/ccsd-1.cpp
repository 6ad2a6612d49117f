// Written by Eggwright for ROTE, on a grid of 1 processes.
// Estimated cost: 1427950.
//
//   mpicxx -std=c++17 -O3 ccsd.cpp -o ccsd -isystem "$ROTE_DIR/include" -L"$ROTE_DIR/lib" -lrote -lopenblas
//   mpirun -n 1 ./ccsd INPUT_FOLDER OUTPUT_FOLDER
//
// To call plans::ccsd from a program of your own, define EGGWRIGHT_NO_MAIN.
#include "eggwright_rote.hpp"

namespace plans {

namespace ew = eggwright;

// The plan, set up for many calls. Making it and calling it are collective over the grid.
class prepared_ccsd {
 public:
  // Runs the set-up. The arguments must outlive this object, and stay as they are.
  EGGWRIGHT_RUNS_ONCE explicit prepared_ccsd(
      const rote::Grid& grid)
      : grid{grid} {
    ew::expect(grid, {1});
  }

  // The caller allocates the outputs, which are overwritten.
  EGGWRIGHT_RUNS_ONCE void operator()(
      const rote::DistTensor<double>& T,
      const rote::DistTensor<double>& t,
      const rote::DistTensor<double>& w,
      const rote::DistTensor<double>& x,
      const rote::DistTensor<double>& v,
      const rote::DistTensor<double>& u,
      const rote::DistTensor<double>& r,
      const rote::DistTensor<double>& q,
      const rote::DistTensor<double>& y,
      const rote::DistTensor<double>& eps_o,
      const rote::DistTensor<double>& eps_v,
      rote::DistTensor<double>& t_next,
      rote::DistTensor<double>& T_next,
      rote::DistTensor<double>& E) {
    ew::expect(grid, T, "T", {8, 8, 5, 5}, "[(),(),(),()]");
    ew::expect(grid, t, "t", {8, 5}, "[(),()]");
    ew::expect(grid, w, "w", {8, 5, 5, 8}, "[(),(),(),()]");
    ew::expect(grid, x, "x", {8, 5, 8, 5}, "[(),(),(),()]");
    ew::expect(grid, v, "v", {8, 8, 5, 5}, "[(),(),(),()]");
    ew::expect(grid, u, "u", {5, 5, 5, 8}, "[(),(),(),()]");
    ew::expect(grid, r, "r", {8, 5, 8, 8}, "[(),(),(),()]");
    ew::expect(grid, q, "q", {5, 5, 5, 5}, "[(),(),(),()]");
    ew::expect(grid, y, "y", {8, 8, 8, 8}, "[(),(),(),()]");
    ew::expect(grid, eps_o, "eps_o", {5}, "[()]");
    ew::expect(grid, eps_v, "eps_v", {8}, "[()]");
    ew::expect(grid, t_next, "t_next", {8, 5}, "[(),()]");
    ew::expect(grid, T_next, "T_next", {8, 8, 5, 5}, "[(),(),(),()]");
    ew::expect(grid, E, "E", {}, "[]");

    // allocate W_sum[*,*,*,*]  (cost 2560)
    ew::RoteTemporary W_sum{grid, {8, 5, 8, 8}, "[(),(),(),()]", {0, 1, 3, 2}};

    // W_sum[b,m,f,e] = 2 * r[b,m,f,e] - r[b,m,e,f]  (cost 5120)
    rote::YAxpPx(2.0, r, -1.0, r, rote::Permutation{0, 1, 3, 2}, W_sum);

    // W_sum_2 = W_sum, stored in the order (0,2,3,1)  (cost 640)
    ew::RoteTemporary W_sum_2{grid, {8, 5, 8, 8}, "[(),(),(),()]", {0, 2, 3, 1}};
    rote::Permute(W_sum, W_sum_2);

    // allocate tau[*,*,*,*]  (cost 1600)
    ew::RoteTemporary tau{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 2, 1, 3}};

    // tau[e,f,m,n] = t[e,m] * t[f,n]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, t.LockedTensor(), ew::letters("ab"), false,
        t.LockedTensor(), ew::letters("cd"), false, 0.0, tau.Tensor(), ew::letters("abcd"), false);

    // tau[e,f,m,n] += T[e,f,m,n]  (cost 1600)
    rote::YAxpBy(1.0, T, 1.0, tau);

    // tau_2 = tau, stored in the order (0,1,3,2)  (cost 400)
    ew::RoteTemporary tau_2{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 1, 3, 2}};
    rote::Permute(tau, tau_2);

    // allocate z[*,*]  (cost 40)
    ew::RoteTemporary z{grid, {8, 5}, "[(),()]"};

    // z[a,i] = W_sum_2[a,m,e,f] * tau_2[e,f,i,m]  (cost 25600)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_2.LockedTensor(), ew::letters("abcd"), false,
        tau_2.LockedTensor(), ew::letters("bcde"), false, 0.0, z.Tensor(), ew::letters("ae"), false);

    // allocate z_sum[*,*,*,*]  (cost 1600)
    ew::RoteTemporary z_sum{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 2, 3, 1}};

    // z_sum[a,e,i,m] = 2 * T[a,e,i,m] - T[a,e,m,i]  (cost 3200)
    rote::YAxpPx(2.0, T, -1.0, T, rote::Permutation{0, 1, 3, 2}, z_sum);

    // allocate W_sum_3[*,*,*,*]  (cost 1600)
    ew::RoteTemporary W_sum_3{grid, {8, 8, 5, 5}, "[(),(),(),()]", {2, 0, 1, 3}};

    // W_sum_3[f,e,n,m] = 2 * v[f,e,n,m] - v[f,e,m,n]  (cost 3200)
    rote::YAxpPx(2.0, v, -1.0, v, rote::Permutation{0, 1, 3, 2}, W_sum_3);

    // allocate H[*,*]  (cost 40)
    ew::RoteTemporary H{grid, {5, 8}, "[(),()]"};

    // H[m,e] = W_sum_3[e,f,m,n] * t[f,n]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_3.LockedTensor(), ew::letters("abcd"), false,
        t.LockedTensor(), ew::letters("cd"), false, 0.0, H.Tensor(), ew::letters("ab"), false);

    // z[a,i] += z_sum[a,e,i,m] * H[m,e]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, z_sum.LockedTensor(), ew::letters("abcd"), false,
        H.LockedTensor(), ew::letters("cd"), false, 1.0, z.Tensor(), ew::letters("ab"), false);

    // allocate z_sum_2[*,*,*,*]  (cost 1600)
    ew::RoteTemporary z_sum_2{grid, {8, 5, 5, 8}, "[(),(),(),()]", {0, 2, 3, 1}};

    // z_sum_2[a,m,i,e] = 2 * w[a,m,i,e] - x[a,m,e,i]  (cost 3200)
    rote::YAxpPx(2.0, w, -1.0, x, rote::Permutation{0, 1, 3, 2}, z_sum_2);

    // z[a,i] += z_sum_2[a,m,i,e] * t[e,m]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, z_sum_2.LockedTensor(), ew::letters("abcd"), false,
        t.LockedTensor(), ew::letters("cd"), false, 1.0, z.Tensor(), ew::letters("ab"), false);
    z_sum_2.EmptyData();

    // allocate U[*,*,*,*]  (cost 1000)
    ew::RoteTemporary U{grid, {5, 5, 5, 8}, "[(),(),(),()]", {2, 3, 0, 1}};

    // U[m,n,i,e] = u[m,n,i,e]  (cost 1000)
    rote::YAxpBy(1.0, u, 0.0, U);

    // t_2 = t, stored in the order (1,0)  (cost 10)
    ew::RoteTemporary t_2{grid, {8, 5}, "[(),()]", {1, 0}};
    rote::Permute(t, t_2);

    // U[m,n,i,e] += v[f,e,m,n] * t_2[f,i]  (cost 16000)
    rote::LocalContractAndLocalEliminate(1.0, t_2.LockedTensor(), ew::letters("ab"), false,
        v.LockedTensor(), ew::letters("bcde"), false, 1.0, U.Tensor(), ew::letters("acde"), false);

    // allocate z_sum_3[*,*,*,*]  (cost 1000)
    ew::RoteTemporary z_sum_3{grid, {5, 5, 5, 8}, "[(),(),(),()]", {3, 0, 1, 2}};

    // z_sum_3[m,n,i,e] = 2 * U[m,n,i,e] - U[n,m,i,e]  (cost 2000)
    ew::assign(ew::at(z_sum_3, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return 2.0 * x0 - x1; },
        ew::at(U, {0, 1, 2, 3}), ew::at(U, {1, 0, 2, 3}));
    U.EmptyData();

    // z[a,i] += -1 * z_sum_3[m,n,i,e] * T[a,e,m,n]  (cost 16000)
    rote::LocalContractAndLocalEliminate(-1.0, T.LockedTensor(), ew::letters("abcd"), false,
        z_sum_3.LockedTensor(), ew::letters("bcde"), false, 1.0,
        z.Tensor(), ew::letters("ae"), false);
    z_sum_3.EmptyData();

    // T_2 = T, stored in the order (0,1,3,2)  (cost 400)
    ew::RoteTemporary T_2{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 1, 3, 2}};
    rote::Permute(T, T_2);

    // allocate G[*,*]  (cost 25)
    ew::RoteTemporary G{grid, {5, 5}, "[(),()]"};

    // G[m,i] = W_sum_3[e,f,m,n] * T_2[e,f,i,n]  (cost 16000)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_3.LockedTensor(), ew::letters("abcd"), false,
        T_2.LockedTensor(), ew::letters("bcde"), false, 0.0, G.Tensor(), ew::letters("ae"), false);

    // allocate W_sum_4[*,*,*,*]  (cost 1000)
    ew::RoteTemporary W_sum_4{grid, {5, 5, 5, 8}, "[(),(),(),()]"};

    // W_sum_4[n,m,j,e] = 2 * u[n,m,j,e] - u[m,n,j,e]  (cost 2000)
    rote::YAxpPx(2.0, u, -1.0, u, rote::Permutation{1, 0, 2, 3}, W_sum_4);

    // W_sum_5 = W_sum_4, stored in the order (0,2,3,1)  (cost 250)
    ew::RoteTemporary W_sum_5{grid, {5, 5, 5, 8}, "[(),(),(),()]", {0, 2, 3, 1}};
    rote::Permute(W_sum_4, W_sum_5);

    // G[m,i] += W_sum_5[m,n,i,e] * t[e,n]  (cost 2000)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_5.LockedTensor(), ew::letters("abcd"), false,
        t.LockedTensor(), ew::letters("cd"), false, 1.0, G.Tensor(), ew::letters("ab"), false);
    W_sum_5.EmptyData();

    // G[m,i] += H[m,e] * t[e,i]  (cost 400)
    rote::LocalContractAndLocalEliminate(1.0, H.LockedTensor(), ew::letters("ab"), false,
        t.LockedTensor(), ew::letters("bc"), false, 1.0, G.Tensor(), ew::letters("ac"), false);

    // z[a,i] += -1 * G[m,i] * t[a,m]  (cost 400)
    rote::LocalContractAndLocalEliminate(-1.0, t.LockedTensor(), ew::letters("ab"), false,
        G.LockedTensor(), ew::letters("bc"), false, 1.0, z.Tensor(), ew::letters("ac"), false);

    // allocate t_next_sum[*,*]  (cost 40)
    ew::RoteTemporary t_next_sum{grid, {5, 8}, "[(),()]"};

    // t_next_sum[i,a] = eps_o[i] - eps_v[a]  (cost 40)
    ew::assign(ew::at(t_next_sum, {0, 1}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 - x1; }, ew::at(eps_o, {0}),
        ew::at(eps_v, {1}));

    // t_next[a,i] = z[a,i] / t_next_sum[i,a]  (cost 40)
    ew::assign(ew::at(t_next, {0, 1}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 / x1; }, ew::at(z, {0, 1}),
        ew::at(t_next_sum, {1, 0}));
    z.EmptyData();
    t_next_sum.EmptyData();

    // v_2 = v, stored in the order (0,3,1,2)  (cost 400)
    ew::RoteTemporary v_2{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 3, 1, 2}};
    rote::Permute(v, v_2);

    // tau_3 = tau, stored in the order (0,1,2,3)  (cost 400)
    ew::RoteTemporary tau_3{grid, {8, 8, 5, 5}, "[(),(),(),()]"};
    rote::Permute(tau, tau_3);
    tau.EmptyData();

    // allocate X_sum[*,*,*,*]  (cost 1600)
    ew::RoteTemporary X_sum{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 3, 1, 2}};

    // X_sum[b,f,n,j] = tau_3[b,f,n,j]  (cost 1600)
    rote::YAxpBy(1.0, tau_3, 0.0, X_sum);

    // X_sum[b,f,n,j] += -0.5 * T[b,f,n,j]  (cost 3200)
    rote::YAxpBy(-0.5, T, 1.0, X_sum);

    // allocate X[*,*,*,*]  (cost 1600)
    ew::RoteTemporary X{grid, {8, 5, 8, 5}, "[(),(),(),()]", {0, 3, 2, 1}};

    // X[b,m,e,j] = -1 * v_2[f,e,m,n] * X_sum[b,f,n,j]  (cost 128000)
    rote::LocalContractAndLocalEliminate(-1.0, X_sum.LockedTensor(), ew::letters("abcd"), false,
        v_2.LockedTensor(), ew::letters("cdef"), false, 0.0, X.Tensor(), ew::letters("abef"), false);
    X_sum.EmptyData();
    v_2.EmptyData();

    // X[b,m,e,j] += x[b,m,e,j]  (cost 1600)
    rote::YAxpBy(1.0, x, 1.0, X);

    // X_2 = X, stored in the order (0,1,2,3)  (cost 400)
    ew::RoteTemporary X_2{grid, {8, 5, 8, 5}, "[(),(),(),()]"};
    rote::Permute(X, X_2);
    X.EmptyData();

    // u_2 = u, stored in the order (1,0,3,2)  (cost 250)
    ew::RoteTemporary u_2{grid, {5, 5, 5, 8}, "[(),(),(),()]", {1, 0, 3, 2}};
    rote::Permute(u, u_2);

    // X_2[b,m,e,j] += -1 * u_2[m,n,j,e] * t[b,n]  (cost 16000)
    rote::LocalContractAndLocalEliminate(-1.0, t.LockedTensor(), ew::letters("ab"), false,
        u_2.LockedTensor(), ew::letters("bcde"), false, 1.0,
        X_2.Tensor(), ew::letters("acde"), false);
    u_2.EmptyData();

    // X_2[b,m,e,j] += r[b,m,e,f] * t[f,j]  (cost 25600)
    rote::LocalContractAndLocalEliminate(1.0, r.LockedTensor(), ew::letters("abcd"), false,
        t.LockedTensor(), ew::letters("de"), false, 1.0, X_2.Tensor(), ew::letters("abce"), false);

    // X_3 = X_2, stored in the order (0,3,2,1)  (cost 400)
    ew::RoteTemporary X_3{grid, {8, 5, 8, 5}, "[(),(),(),()]", {0, 3, 2, 1}};
    rote::Permute(X_2, X_3);
    X_2.EmptyData();

    // T_3 = T, stored in the order (1,2,0,3)  (cost 400)
    ew::RoteTemporary T_3{grid, {8, 8, 5, 5}, "[(),(),(),()]", {1, 2, 0, 3}};
    rote::Permute(T, T_3);

    // allocate Z1[*,*,*,*]  (cost 1600)
    ew::RoteTemporary Z1{grid, {8, 8, 5, 5}, "[(),(),(),()]", {1, 3, 0, 2}};

    // Z1[a,b,i,j] = X_3[b,m,e,j] * T_3[a,e,m,i]  (cost 128000)
    rote::LocalContractAndLocalEliminate(1.0, X_3.LockedTensor(), ew::letters("abcd"), false,
        T_3.LockedTensor(), ew::letters("cdef"), false, 0.0, Z1.Tensor(), ew::letters("abef"), false);
    X_3.EmptyData();
    T_3.EmptyData();

    // allocate Z2[*,*,*,*]  (cost 1600)
    ew::RoteTemporary Z2{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 2, 1, 3}};

    // Z2[a,b,i,j] = -0.5 * Z1[a,b,i,j] - Z1[a,b,j,i]  (cost 3200)
    ew::assign(ew::at(Z2, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return -0.5 * x0 - x1; },
        ew::at(Z1, {0, 1, 2, 3}), ew::at(Z1, {0, 1, 3, 2}));
    Z1.EmptyData();

    // allocate W[*,*,*,*]  (cost 1600)
    ew::RoteTemporary W{grid, {8, 5, 5, 8}, "[(),(),(),()]", {0, 2, 3, 1}};

    // W[b,m,j,e] = 2 * w[b,m,j,e] - x[b,m,e,j]  (cost 3200)
    rote::YAxpPx(2.0, w, -1.0, x, rote::Permutation{0, 1, 3, 2}, W);

    // W_sum_6 = W_sum_3, stored in the order (0,2,1,3)  (cost 400)
    ew::RoteTemporary W_sum_6{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 2, 1, 3}};
    rote::Permute(W_sum_3, W_sum_6);

    // allocate W_sum_7[*,*,*,*]  (cost 1600)
    ew::RoteTemporary W_sum_7{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 3, 1, 2}};

    // W_sum_7[b,f,n,j] = 0.5 * T[b,f,n,j] - tau_3[b,f,n,j] + T[b,f,j,n]  (cost 6400)
    ew::assign(ew::at(W_sum_7, {0, 1, 2, 3}),
        [](double x0, double x1, double x2) EGGWRIGHT_INLINE { return 0.5 * x0 - x1 + x2; },
        ew::at(T, {0, 1, 2, 3}), ew::at(tau_3, {0, 1, 2, 3}), ew::at(T, {0, 1, 3, 2}));

    // W[b,m,j,e] += W_sum_6[f,e,n,m] * W_sum_7[b,f,n,j]  (cost 128000)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_7.LockedTensor(), ew::letters("abcd"), false,
        W_sum_6.LockedTensor(), ew::letters("cdef"), false, 1.0,
        W.Tensor(), ew::letters("abef"), false);
    W_sum_7.EmptyData();
    W_sum_6.EmptyData();

    // W_2 = W, stored in the order (0,1,2,3)  (cost 400)
    ew::RoteTemporary W_2{grid, {8, 5, 5, 8}, "[(),(),(),()]"};
    rote::Permute(W, W_2);
    W.EmptyData();

    // W_2[b,m,j,e] += -1 * W_sum_4[n,m,j,e] * t[b,n]  (cost 16000)
    rote::LocalContractAndLocalEliminate(-1.0, t.LockedTensor(), ew::letters("ab"), false,
        W_sum_4.LockedTensor(), ew::letters("bcde"), false, 1.0,
        W_2.Tensor(), ew::letters("acde"), false);
    W_sum_4.EmptyData();

    // W_3 = W_2, stored in the order (0,1,3,2)  (cost 400)
    ew::RoteTemporary W_3{grid, {8, 5, 5, 8}, "[(),(),(),()]", {0, 1, 3, 2}};
    rote::Permute(W_2, W_3);
    W_2.EmptyData();

    // W_3[b,m,j,e] += W_sum[b,m,f,e] * t[f,j]  (cost 25600)
    rote::LocalContractAndLocalEliminate(1.0, W_sum.LockedTensor(), ew::letters("abcd"), false,
        t.LockedTensor(), ew::letters("de"), false, 1.0, W_3.Tensor(), ew::letters("abce"), false);
    W_sum.EmptyData();

    // W_4 = W_3, stored in the order (1,3,0,2)  (cost 400)
    ew::RoteTemporary W_4{grid, {8, 5, 5, 8}, "[(),(),(),()]", {1, 3, 0, 2}};
    rote::Permute(W_3, W_4);
    W_3.EmptyData();

    // Z2[a,b,i,j] += 0.5 * W_4[b,m,j,e] * z_sum[a,e,i,m]  (cost 128000)
    rote::LocalContractAndLocalEliminate(0.5, z_sum.LockedTensor(), ew::letters("abcd"), false,
        W_4.LockedTensor(), ew::letters("cdef"), false, 1.0, Z2.Tensor(), ew::letters("abef"), false);
    z_sum.EmptyData();
    W_4.EmptyData();

    // Z2_2 = Z2, stored in the order (0,1,3,2)  (cost 400)
    ew::RoteTemporary Z2_2{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 1, 3, 2}};
    rote::Permute(Z2, Z2_2);
    Z2.EmptyData();

    // Z2_2[a,b,i,j] += -1 * G[m,i] * T_2[a,b,m,j]  (cost 16000)
    rote::LocalContractAndLocalEliminate(-1.0, T_2.LockedTensor(), ew::letters("abcd"), false,
        G.LockedTensor(), ew::letters("de"), false, 1.0, Z2_2.Tensor(), ew::letters("abce"), false);
    T_2.EmptyData();
    G.EmptyData();

    // Z2_3 = Z2_2, stored in the order (0,1,2,3)  (cost 400)
    ew::RoteTemporary Z2_3{grid, {8, 8, 5, 5}, "[(),(),(),()]"};
    rote::Permute(Z2_2, Z2_3);
    Z2_2.EmptyData();

    // W_sum_8 = W_sum_3, stored in the order (1,2,3,0)  (cost 400)
    ew::RoteTemporary W_sum_8{grid, {8, 8, 5, 5}, "[(),(),(),()]", {1, 2, 3, 0}};
    rote::Permute(W_sum_3, W_sum_8);

    // allocate F[*,*]  (cost 64)
    ew::RoteTemporary F{grid, {8, 8}, "[(),()]"};

    // F[a,e] = -1 * W_sum_8[e,f,m,n] * T[a,f,m,n]  (cost 25600)
    rote::LocalContractAndLocalEliminate(-1.0, T.LockedTensor(), ew::letters("abcd"), false,
        W_sum_8.LockedTensor(), ew::letters("bcde"), false, 0.0,
        F.Tensor(), ew::letters("ae"), false);
    W_sum_8.EmptyData();

    // F[a,e] += W_sum_2[a,m,e,f] * t[f,m]  (cost 5120)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_2.LockedTensor(), ew::letters("abcd"), false,
        t.LockedTensor(), ew::letters("cd"), false, 1.0, F.Tensor(), ew::letters("ab"), false);
    W_sum_2.EmptyData();

    // F[a,e] += -1 * H[m,e] * t[a,m]  (cost 640)
    rote::LocalContractAndLocalEliminate(-1.0, t.LockedTensor(), ew::letters("ab"), false,
        H.LockedTensor(), ew::letters("bc"), false, 1.0, F.Tensor(), ew::letters("ac"), false);
    H.EmptyData();

    // Z2_3[a,b,i,j] += F[a,e] * T[e,b,i,j]  (cost 25600)
    rote::LocalContractAndLocalEliminate(1.0, F.LockedTensor(), ew::letters("ab"), false,
        T.LockedTensor(), ew::letters("bcde"), false, 1.0, Z2_3.Tensor(), ew::letters("acde"), false);
    F.EmptyData();

    // x_2 = x, stored in the order (0,1,3,2)  (cost 400)
    ew::RoteTemporary x_2{grid, {8, 5, 8, 5}, "[(),(),(),()]", {0, 1, 3, 2}};
    rote::Permute(x, x_2);

    // allocate P[*,*,*,*]  (cost 1000)
    ew::RoteTemporary P{grid, {5, 5, 5, 8}, "[(),(),(),()]", {3, 2, 0, 1}};

    // P[j,i,m,b] = x_2[b,m,e,j] * t[e,i]  (cost 16000)
    rote::LocalContractAndLocalEliminate(1.0, x_2.LockedTensor(), ew::letters("abcd"), false,
        t.LockedTensor(), ew::letters("de"), false, 0.0, P.Tensor(), ew::letters("abce"), false);
    x_2.EmptyData();

    // P[j,i,m,b] += u[j,i,m,b]  (cost 1000)
    rote::YAxpBy(1.0, u, 1.0, P);

    // P_2 = P, stored in the order (3,2,1,0)  (cost 250)
    ew::RoteTemporary P_2{grid, {5, 5, 5, 8}, "[(),(),(),()]", {3, 2, 1, 0}};
    rote::Permute(P, P_2);
    P.EmptyData();

    // P_2[j,i,m,b] += w[b,m,i,e] * t[e,j]  (cost 16000)
    rote::LocalContractAndLocalEliminate(1.0, w.LockedTensor(), ew::letters("abcd"), false,
        t.LockedTensor(), ew::letters("de"), false, 1.0, P_2.Tensor(), ew::letters("abce"), false);

    // P_3 = P_2, stored in the order (3,2,0,1)  (cost 250)
    ew::RoteTemporary P_3{grid, {5, 5, 5, 8}, "[(),(),(),()]", {3, 2, 0, 1}};
    rote::Permute(P_2, P_3);
    P_2.EmptyData();

    // P_3[j,i,m,b] += r[b,m,e,f] * tau_2[e,f,i,j]  (cost 128000)
    rote::LocalContractAndLocalEliminate(1.0, r.LockedTensor(), ew::letters("abcd"), false,
        tau_2.LockedTensor(), ew::letters("cdef"), false, 1.0,
        P_3.Tensor(), ew::letters("abef"), false);
    tau_2.EmptyData();

    // P_4 = P_3, stored in the order (2,3,0,1)  (cost 250)
    ew::RoteTemporary P_4{grid, {5, 5, 5, 8}, "[(),(),(),()]", {2, 3, 0, 1}};
    rote::Permute(P_3, P_4);
    P_3.EmptyData();

    // Z2_3[a,b,i,j] += -1 * P_4[i,j,m,b] * t[a,m]  (cost 16000)
    rote::LocalContractAndLocalEliminate(-1.0, t.LockedTensor(), ew::letters("ab"), false,
        P_4.LockedTensor(), ew::letters("bcde"), false, 1.0,
        Z2_3.Tensor(), ew::letters("acde"), false);
    P_4.EmptyData();

    // Z2_4 = Z2_3, stored in the order (2,3,0,1)  (cost 400)
    ew::RoteTemporary Z2_4{grid, {8, 8, 5, 5}, "[(),(),(),()]", {2, 3, 0, 1}};
    rote::Permute(Z2_3, Z2_4);
    Z2_3.EmptyData();

    // Z2_4[a,b,i,j] += r[e,j,a,b] * t_2[e,i]  (cost 25600)
    rote::LocalContractAndLocalEliminate(1.0, t_2.LockedTensor(), ew::letters("ab"), false,
        r.LockedTensor(), ew::letters("bcde"), false, 1.0, Z2_4.Tensor(), ew::letters("acde"), false);
    t_2.EmptyData();

    // allocate Z[*,*,*,*]  (cost 1600)
    ew::RoteTemporary Z{grid, {8, 8, 5, 5}, "[(),(),(),()]"};

    // Z[a,b,i,j] = Z2_4[a,b,i,j] + Z2_4[b,a,j,i]  (cost 3200)
    ew::assign(ew::at(Z, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 + x1; }, ew::at(Z2_4, {0, 1, 2, 3}),
        ew::at(Z2_4, {1, 0, 3, 2}));
    Z2_4.EmptyData();

    // Z[a,b,i,j] += y[a,b,e,f] * tau_3[e,f,i,j]  (cost 204800)
    rote::LocalContractAndLocalEliminate(1.0, y.LockedTensor(), ew::letters("abcd"), false,
        tau_3.LockedTensor(), ew::letters("cdef"), false, 1.0,
        Z.Tensor(), ew::letters("abef"), false);

    // allocate Q1[*,*,*,*]  (cost 625)
    ew::RoteTemporary Q1{grid, {5, 5, 5, 5}, "[(),(),(),()]"};

    // Q1[m,n,i,j] = u[m,n,i,e] * t[e,j]  (cost 10000)
    rote::LocalContractAndLocalEliminate(1.0, u.LockedTensor(), ew::letters("abcd"), false,
        t.LockedTensor(), ew::letters("de"), false, 0.0, Q1.Tensor(), ew::letters("abce"), false);

    // allocate Q[*,*,*,*]  (cost 625)
    ew::RoteTemporary Q{grid, {5, 5, 5, 5}, "[(),(),(),()]"};

    // Q[m,n,i,j] = Q1[m,n,i,j] + Q1[n,m,j,i]  (cost 1250)
    rote::YAxpPx(1.0, Q1, 1.0, Q1, rote::Permutation{1, 0, 3, 2}, Q);
    Q1.EmptyData();

    // v_3 = v, stored in the order (2,3,0,1)  (cost 400)
    ew::RoteTemporary v_3{grid, {8, 8, 5, 5}, "[(),(),(),()]", {2, 3, 0, 1}};
    rote::Permute(v, v_3);

    // Q[m,n,i,j] += v_3[e,f,m,n] * tau_3[e,f,i,j]  (cost 80000)
    rote::LocalContractAndLocalEliminate(1.0, v_3.LockedTensor(), ew::letters("abcd"), false,
        tau_3.LockedTensor(), ew::letters("cdef"), false, 1.0,
        Q.Tensor(), ew::letters("abef"), false);
    v_3.EmptyData();

    // Q[m,n,i,j] += q[m,n,i,j]  (cost 625)
    rote::YAxpBy(1.0, q, 1.0, Q);

    // Z[a,b,i,j] += Q[m,n,i,j] * tau_3[a,b,m,n]  (cost 80000)
    rote::LocalContractAndLocalEliminate(1.0, tau_3.LockedTensor(), ew::letters("abcd"), false,
        Q.LockedTensor(), ew::letters("cdef"), false, 1.0, Z.Tensor(), ew::letters("abef"), false);
    Q.EmptyData();

    // Z[a,b,i,j] += v[a,b,i,j]  (cost 1600)
    rote::YAxpBy(1.0, v, 1.0, Z);

    // allocate T_next_sum[*,*,*,*]  (cost 1600)
    ew::RoteTemporary T_next_sum{grid, {5, 5, 8, 8}, "[(),(),(),()]"};

    // T_next_sum[i,j,a,b] = eps_o[i] + eps_o[j] - eps_v[a]  (cost 3200)
    ew::assign(ew::at(T_next_sum, {0, 1, 2, 3}),
        [](double x0, double x1, double x2) EGGWRIGHT_INLINE { return x0 + x1 - x2; },
        ew::at(eps_o, {0}), ew::at(eps_o, {1}), ew::at(eps_v, {2}));

    // T_next_sum[i,j,a,b] += -1 * eps_v[b]  (cost 1600)
    ew::assign(ew::at(T_next_sum, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x1 - x0; }, ew::at(eps_v, {3}),
        ew::at(T_next_sum, {0, 1, 2, 3}));

    // T_next[a,b,i,j] = Z[a,b,i,j] / T_next_sum[i,j,a,b]  (cost 1600)
    ew::assign(ew::at(T_next, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 / x1; }, ew::at(Z, {0, 1, 2, 3}),
        ew::at(T_next_sum, {2, 3, 0, 1}));
    Z.EmptyData();
    T_next_sum.EmptyData();

    // W_sum_9 = W_sum_3, stored in the order (0,1,2,3)  (cost 400)
    ew::RoteTemporary W_sum_9{grid, {8, 8, 5, 5}, "[(),(),(),()]"};
    rote::Permute(W_sum_3, W_sum_9);
    W_sum_3.EmptyData();

    // E = W_sum_9[a,b,i,j] * tau_3[a,b,i,j]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, tau_3.LockedTensor(), ew::letters("abcd"), false,
        W_sum_9.LockedTensor(), ew::letters("abcd"), false, 0.0, E.Tensor(), ew::letters(""), false);
    tau_3.EmptyData();
    W_sum_9.EmptyData();
  }

 private:
  const rote::Grid& grid;
};

// Sets the plan up and calls it once.
EGGWRIGHT_RUNS_ONCE void ccsd(
    const rote::Grid& grid,
    const rote::DistTensor<double>& T,
    const rote::DistTensor<double>& t,
    const rote::DistTensor<double>& w,
    const rote::DistTensor<double>& x,
    const rote::DistTensor<double>& v,
    const rote::DistTensor<double>& u,
    const rote::DistTensor<double>& r,
    const rote::DistTensor<double>& q,
    const rote::DistTensor<double>& y,
    const rote::DistTensor<double>& eps_o,
    const rote::DistTensor<double>& eps_v,
    rote::DistTensor<double>& t_next,
    rote::DistTensor<double>& T_next,
    rote::DistTensor<double>& E) {
  prepared_ccsd{grid}(T, t, w, x, v, u, r, q, y, eps_o, eps_v, t_next, T_next, E);
}

}  // namespace plans

#ifndef EGGWRIGHT_NO_MAIN
#include "eggwright_driver.hpp"

EGGWRIGHT_RUNS_ONCE int main(int argc, char** argv) {
  const eggwright::Signature signature{
    {1},
    {
      {"T", "T.npy", {8, 8, 5, 5}, {{}, {}, {}, {}}},
      {"t", "t.npy", {8, 5}, {{}, {}}},
      {"w", "w.npy", {8, 5, 5, 8}, {{}, {}, {}, {}}},
      {"x", "x.npy", {8, 5, 8, 5}, {{}, {}, {}, {}}},
      {"v", "v.npy", {8, 8, 5, 5}, {{}, {}, {}, {}}},
      {"u", "u.npy", {5, 5, 5, 8}, {{}, {}, {}, {}}},
      {"r", "r.npy", {8, 5, 8, 8}, {{}, {}, {}, {}}},
      {"q", "q.npy", {5, 5, 5, 5}, {{}, {}, {}, {}}},
      {"y", "y.npy", {8, 8, 8, 8}, {{}, {}, {}, {}}},
      {"eps_o", "eps_o.npy", {5}, {{}}},
      {"eps_v", "eps_v.npy", {8}, {{}}},
    },
    {
      {"t_next", "t_next.npy", {8, 5}, {{}, {}}},
      {"T_next", "T_next.npy", {8, 8, 5, 5}, {{}, {}, {}, {}}},
      {"E", "E.npy", {}, {}},
    },
    false,
  };
  const auto prepare = [](const auto& grid, const auto*) {
    return new plans::prepared_ccsd(grid);
  };
  const auto call = [](auto& plan, const auto* tensors) {
    plan(*tensors[0], *tensors[1], *tensors[2], *tensors[3], *tensors[4], *tensors[5], *tensors[6],
        *tensors[7], *tensors[8], *tensors[9], *tensors[10], *tensors[11], *tensors[12],
        *tensors[13]);
  };
  return eggwright::drive<eggwright::RoteRuntime>(argc, argv, signature, prepare, call);
}
#endif
