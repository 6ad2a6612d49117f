// Written by Eggwright for ROTE, on a grid of 2x3 processes.
// Estimated cost: 4918380.
//
//   mpicxx -std=c++17 -O3 ccsd.cpp -o ccsd -isystem "$ROTE_DIR/include" -L"$ROTE_DIR/lib" -lrote -lopenblas
//   mpirun -n 6 ./ccsd INPUT_FOLDER OUTPUT_FOLDER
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
    ew::expect(grid, {2, 3});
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
    ew::expect(grid, T, "T", {8, 8, 5, 5}, "[(0),(1),(),()]");
    ew::expect(grid, t, "t", {8, 5}, "[(0),(1)]");
    ew::expect(grid, w, "w", {8, 5, 5, 8}, "[(0),(1),(),()]");
    ew::expect(grid, x, "x", {8, 5, 8, 5}, "[(0),(1),(),()]");
    ew::expect(grid, v, "v", {8, 8, 5, 5}, "[(0),(1),(),()]");
    ew::expect(grid, u, "u", {5, 5, 5, 8}, "[(0),(1),(),()]");
    ew::expect(grid, r, "r", {8, 5, 8, 8}, "[(0),(1),(),()]");
    ew::expect(grid, q, "q", {5, 5, 5, 5}, "[(0),(1),(),()]");
    ew::expect(grid, y, "y", {8, 8, 8, 8}, "[(0),(1),(),()]");
    ew::expect(grid, eps_o, "eps_o", {5}, "[(0,1)]");
    ew::expect(grid, eps_v, "eps_v", {8}, "[(0,1)]");
    ew::expect(grid, t_next, "t_next", {8, 5}, "[(0),(1)]");
    ew::expect(grid, T_next, "T_next", {8, 8, 5, 5}, "[(0),(1),(),()]");
    ew::expect(grid, E, "E", {}, "[]");

    // r_2[0,*,*,*] = r[0,1,*,*]  (cost 325760)
    ew::RoteTemporary r_2{grid, {8, 5, 8, 8}, "[(0),(),(),()]"};
    r_2.AllGatherRedistFrom(r, ew::modes({1}));

    // allocate W_sum[0,*,*,*]  (cost 1280)
    ew::RoteTemporary W_sum{grid, {8, 5, 8, 8}, "[(0),(),(),()]", {0, 1, 3, 2}};

    // W_sum[b,m,f,e] = 2 * r_2[b,m,f,e] - r_2[b,m,e,f]  (cost 2560)
    rote::YAxpPx(2.0, r_2, -1.0, r_2, rote::Permutation{0, 1, 3, 2}, W_sum);

    // W_sum_2 = W_sum, stored in the order (0,2,3,1)  (cost 320)
    ew::RoteTemporary W_sum_2{grid, {8, 5, 8, 8}, "[(0),(),(),()]", {0, 2, 3, 1}};
    rote::Permute(W_sum, W_sum_2);

    // t_2[*,*] = t[0,1]  (cost 363345)
    ew::RoteTemporary t_2{grid, {8, 5}, "[(),()]"};
    t_2.AllGatherRedistFrom(t, ew::modes({0, 1}));

    // allocate tau[*,*,*,*]  (cost 1600)
    ew::RoteTemporary tau{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 2, 1, 3}};

    // tau[e,f,m,n] = t_2[e,m] * t_2[f,n]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, t_2.LockedTensor(), ew::letters("ab"), false,
        t_2.LockedTensor(), ew::letters("cd"), false, 0.0, tau.Tensor(), ew::letters("abcd"), false);

    // T_2[*,*,*,*] = T[0,1,*,*]  (cost 493800)
    ew::RoteTemporary T_2{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 3, 2, 1}};
    T_2.AllGatherRedistFrom(T, ew::modes({0, 1}));

    // tau[e,f,m,n] += T_2[e,f,m,n]  (cost 1600)
    rote::YAxpBy(1.0, T_2, 1.0, tau);

    // tau_2 = tau, stored in the order (0,1,2,3)  (cost 400)
    ew::RoteTemporary tau_2{grid, {8, 8, 5, 5}, "[(),(),(),()]"};
    rote::Permute(tau, tau_2);
    tau.EmptyData();

    // tau_3[*,*,1,*] = tau_2[*,*,*,*]  (cost 160)
    ew::RoteTemporary tau_3{grid, {8, 8, 5, 5}, "[(),(),(1),()]", {0, 1, 3, 2}};
    ew::copyLocal(tau_3, tau_2);

    // allocate z[0,1]  (cost 8)
    ew::RoteTemporary z{grid, {8, 5}, "[(0),(1)]"};

    // z[a,i] = W_sum_2[a,m,e,f] * tau_3[e,f,i,m]  (cost 5120)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_2.LockedTensor(), ew::letters("abcd"), false,
        tau_3.LockedTensor(), ew::letters("bcde"), false, 0.0, z.Tensor(), ew::letters("ae"), false);
    tau_3.EmptyData();

    // allocate z_sum[*,*,*,*]  (cost 1600)
    ew::RoteTemporary z_sum{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 2, 3, 1}};

    // z_sum[a,e,i,m] = 2 * T_2[a,e,i,m] - T_2[a,e,m,i]  (cost 3200)
    ew::assign(ew::at(z_sum, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return 2.0 * x0 - x1; },
        ew::at(T_2, {0, 1, 2, 3}), ew::at(T_2, {0, 1, 3, 2}));

    // z_sum_2[0,*,1,*] = z_sum[*,*,*,*]  (cost 80)
    ew::RoteTemporary z_sum_2{grid, {8, 8, 5, 5}, "[(0),(),(1),()]", {0, 2, 3, 1}};
    ew::copyLocal(z_sum_2, z_sum);

    // v_2[*,*,*,*] = v[0,1,*,*]  (cost 493800)
    ew::RoteTemporary v_2{grid, {8, 8, 5, 5}, "[(),(),(),()]", {1, 2, 3, 0}};
    v_2.AllGatherRedistFrom(v, ew::modes({0, 1}));

    // allocate W_sum_3[*,*,*,*]  (cost 1600)
    ew::RoteTemporary W_sum_3{grid, {8, 8, 5, 5}, "[(),(),(),()]", {2, 0, 1, 3}};

    // W_sum_3[f,e,n,m] = 2 * v_2[f,e,n,m] - v_2[f,e,m,n]  (cost 3200)
    ew::assign(ew::at(W_sum_3, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return 2.0 * x0 - x1; },
        ew::at(v_2, {0, 1, 2, 3}), ew::at(v_2, {0, 1, 3, 2}));

    // allocate H[*,*]  (cost 40)
    ew::RoteTemporary H{grid, {5, 8}, "[(),()]"};

    // H[m,e] = W_sum_3[e,f,m,n] * t_2[f,n]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_3.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("cd"), false, 0.0, H.Tensor(), ew::letters("ab"), false);

    // z[a,i] += z_sum_2[a,e,i,m] * H[m,e]  (cost 640)
    rote::LocalContractAndLocalEliminate(1.0, z_sum_2.LockedTensor(), ew::letters("abcd"), false,
        H.LockedTensor(), ew::letters("cd"), false, 1.0, z.Tensor(), ew::letters("ab"), false);
    z_sum_2.EmptyData();

    // w_2[0,*,*,*] = w[0,1,*,*]  (cost 293600)
    ew::RoteTemporary w_2{grid, {8, 5, 5, 8}, "[(0),(),(),()]"};
    w_2.AllGatherRedistFrom(w, ew::modes({1}));

    // w_3[0,*,1,*] = w_2[0,*,*,*]  (cost 80)
    ew::RoteTemporary w_3{grid, {8, 5, 5, 8}, "[(0),(),(1),()]", {2, 1, 0, 3}};
    ew::copyLocal(w_3, w_2);

    // x_2[0,*,*,*] = x[0,1,*,*]  (cost 293600)
    ew::RoteTemporary x_2{grid, {8, 5, 8, 5}, "[(0),(),(),()]", {0, 1, 3, 2}};
    x_2.AllGatherRedistFrom(x, ew::modes({1}));

    // x_3[0,*,*,1] = x_2[0,*,*,*]  (cost 80)
    ew::RoteTemporary x_3{grid, {8, 5, 8, 5}, "[(0),(),(),(1)]"};
    x_3.LocalRedistFrom(x_2);

    // allocate z_sum_3[0,*,1,*]  (cost 320)
    ew::RoteTemporary z_sum_3{grid, {8, 5, 5, 8}, "[(0),(),(1),()]", {0, 2, 3, 1}};

    // z_sum_3[a,m,i,e] = 2 * w_3[a,m,i,e] - x_3[a,m,e,i]  (cost 640)
    rote::YAxpPx(2.0, w_3, -1.0, x_3, rote::Permutation{0, 1, 3, 2}, z_sum_3);
    w_3.EmptyData();
    x_3.EmptyData();

    // z[a,i] += z_sum_3[a,m,i,e] * t_2[e,m]  (cost 640)
    rote::LocalContractAndLocalEliminate(1.0, z_sum_3.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("cd"), false, 1.0, z.Tensor(), ew::letters("ab"), false);
    z_sum_3.EmptyData();

    // t_3[*,1] = t_2[*,*]  (cost 4)
    ew::RoteTemporary t_3{grid, {8, 5}, "[(),(1)]"};
    t_3.LocalRedistFrom(t_2);

    // allocate U[*,*,1,*]  (cost 400)
    ew::RoteTemporary U{grid, {5, 5, 5, 8}, "[(),(),(1),()]", {3, 0, 1, 2}};

    // U[m,n,i,e] = v_2[f,e,m,n] * t_3[f,i]  (cost 6400)
    rote::LocalContractAndLocalEliminate(1.0, v_2.LockedTensor(), ew::letters("abcd"), false,
        t_3.LockedTensor(), ew::letters("de"), false, 0.0, U.Tensor(), ew::letters("abce"), false);
    t_3.EmptyData();

    // u_2[*,*,*,*] = u[0,1,*,*]  (cost 443625)
    ew::RoteTemporary u_2{grid, {5, 5, 5, 8}, "[(),(),(),()]", {1, 0, 3, 2}};
    u_2.AllGatherRedistFrom(u, ew::modes({0, 1}));

    // u_3[*,*,1,*] = u_2[*,*,*,*]  (cost 100)
    ew::RoteTemporary u_3{grid, {5, 5, 5, 8}, "[(),(),(1),()]", {0, 3, 2, 1}};
    ew::copyLocal(u_3, u_2);

    // U[m,n,i,e] += u_3[m,n,i,e]  (cost 400)
    rote::YAxpBy(1.0, u_3, 1.0, U);
    u_3.EmptyData();

    // allocate z_sum_4[*,*,1,*]  (cost 400)
    ew::RoteTemporary z_sum_4{grid, {5, 5, 5, 8}, "[(),(),(1),()]", {2, 3, 0, 1}};

    // z_sum_4[m,n,i,e] = 2 * U[m,n,i,e] - U[n,m,i,e]  (cost 800)
    ew::assign(ew::at(z_sum_4, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return 2.0 * x0 - x1; },
        ew::at(U, {0, 1, 2, 3}), ew::at(U, {1, 0, 2, 3}));
    U.EmptyData();

    // T_3[0,*,*,*] = T_2[*,*,*,*]  (cost 200)
    ew::RoteTemporary T_3{grid, {8, 8, 5, 5}, "[(0),(),(),()]", {1, 2, 3, 0}};
    ew::copyLocal(T_3, T_2);

    // allocate z_product[0,1]  (cost 8)
    ew::RoteTemporary z_product{grid, {8, 5}, "[(0),(1)]", {1, 0}};

    // z_product[a,i] = z_sum_4[m,n,i,e] * T_3[a,e,m,n]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, z_sum_4.LockedTensor(), ew::letters("abcd"), false,
        T_3.LockedTensor(), ew::letters("bcde"), false, 0.0,
        z_product.Tensor(), ew::letters("ae"), false);
    z_sum_4.EmptyData();

    // z[a,i] += -1 * z_product[a,i]  (cost 16)
    rote::YAxpBy(-1.0, z_product, 1.0, z);
    z_product.EmptyData();

    // T_4 = T_2, stored in the order (0,1,3,2)  (cost 400)
    ew::RoteTemporary T_4{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 1, 3, 2}};
    rote::Permute(T_2, T_4);

    // allocate G[*,*]  (cost 25)
    ew::RoteTemporary G{grid, {5, 5}, "[(),()]"};

    // G[m,i] = W_sum_3[e,f,m,n] * T_4[e,f,i,n]  (cost 16000)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_3.LockedTensor(), ew::letters("abcd"), false,
        T_4.LockedTensor(), ew::letters("bcde"), false, 0.0, G.Tensor(), ew::letters("ae"), false);
    T_4.EmptyData();

    // allocate W_sum_4[*,*,*,*]  (cost 1000)
    ew::RoteTemporary W_sum_4{grid, {5, 5, 5, 8}, "[(),(),(),()]"};

    // W_sum_4[n,m,j,e] = 2 * u_2[n,m,j,e] - u_2[m,n,j,e]  (cost 2000)
    ew::assign(ew::at(W_sum_4, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return 2.0 * x0 - x1; },
        ew::at(u_2, {0, 1, 2, 3}), ew::at(u_2, {1, 0, 2, 3}));

    // W_sum_5 = W_sum_4, stored in the order (0,2,3,1)  (cost 250)
    ew::RoteTemporary W_sum_5{grid, {5, 5, 5, 8}, "[(),(),(),()]", {0, 2, 3, 1}};
    rote::Permute(W_sum_4, W_sum_5);

    // G[m,i] += W_sum_5[m,n,i,e] * t_2[e,n]  (cost 2000)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_5.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("cd"), false, 1.0, G.Tensor(), ew::letters("ab"), false);
    W_sum_5.EmptyData();

    // G[m,i] += H[m,e] * t_2[e,i]  (cost 400)
    rote::LocalContractAndLocalEliminate(1.0, H.LockedTensor(), ew::letters("ab"), false,
        t_2.LockedTensor(), ew::letters("bc"), false, 1.0, G.Tensor(), ew::letters("ac"), false);

    // G_2[*,1] = G[*,*]  (cost 2.5)
    ew::RoteTemporary G_2{grid, {5, 5}, "[(),(1)]"};
    G_2.LocalRedistFrom(G);

    // t_4[0,*] = t_2[*,*]  (cost 5)
    ew::RoteTemporary t_4{grid, {8, 5}, "[(0),()]"};
    t_4.LocalRedistFrom(t_2);

    // z[a,i] += -1 * G_2[m,i] * t_4[a,m]  (cost 80)
    rote::LocalContractAndLocalEliminate(-1.0, t_4.LockedTensor(), ew::letters("ab"), false,
        G_2.LockedTensor(), ew::letters("bc"), false, 1.0, z.Tensor(), ew::letters("ac"), false);
    G_2.EmptyData();

    // eps_o_2[*] = eps_o[01]  (cost 360418)
    ew::RoteTemporary eps_o_2{grid, {5}, "[()]"};
    eps_o_2.AllGatherRedistFrom(eps_o, ew::modes({0, 1}));

    // eps_o_3[1] = eps_o_2[*]  (cost 0.5)
    ew::RoteTemporary eps_o_3{grid, {5}, "[(1)]"};
    eps_o_3.LocalRedistFrom(eps_o_2);

    // eps_v_2[*] = eps_v[01]  (cost 360669)
    ew::RoteTemporary eps_v_2{grid, {8}, "[()]"};
    eps_v_2.AllGatherRedistFrom(eps_v, ew::modes({0, 1}));

    // eps_v_3[0] = eps_v_2[*]  (cost 1)
    ew::RoteTemporary eps_v_3{grid, {8}, "[(0)]"};
    eps_v_3.LocalRedistFrom(eps_v_2);

    // allocate t_next_sum[1,0]  (cost 8)
    ew::RoteTemporary t_next_sum{grid, {5, 8}, "[(1),(0)]"};

    // t_next_sum[i,a] = eps_o_3[i] - eps_v_3[a]  (cost 8)
    ew::assign(ew::at(t_next_sum, {0, 1}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 - x1; }, ew::at(eps_o_3, {0}),
        ew::at(eps_v_3, {1}));
    eps_o_3.EmptyData();

    // t_next[a,i] = z[a,i] / t_next_sum[i,a]  (cost 8)
    ew::assign(ew::at(t_next, {0, 1}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 / x1; }, ew::at(z, {0, 1}),
        ew::at(t_next_sum, {1, 0}));
    z.EmptyData();
    t_next_sum.EmptyData();

    // allocate X[0,*,*,*]  (cost 800)
    ew::RoteTemporary X{grid, {8, 5, 8, 5}, "[(0),(),(),()]", {2, 1, 0, 3}};

    // X[b,m,e,j] = x_2[b,m,e,j]  (cost 800)
    rote::YAxpBy(1.0, x_2, 0.0, X);

    // v_3 = v_2, stored in the order (1,2,0,3)  (cost 400)
    ew::RoteTemporary v_3{grid, {8, 8, 5, 5}, "[(),(),(),()]", {1, 2, 0, 3}};
    rote::Permute(v_2, v_3);

    // tau_4[0,*,*,*] = tau_2[*,*,*,*]  (cost 200)
    ew::RoteTemporary tau_4{grid, {8, 8, 5, 5}, "[(0),(),(),()]"};
    tau_4.LocalRedistFrom(tau_2);

    // allocate X_sum[0,*,*,*]  (cost 800)
    ew::RoteTemporary X_sum{grid, {8, 8, 5, 5}, "[(0),(),(),()]", {1, 2, 0, 3}};

    // X_sum[b,f,n,j] = tau_4[b,f,n,j]  (cost 800)
    rote::YAxpBy(1.0, tau_4, 0.0, X_sum);

    // X_sum[b,f,n,j] += -0.5 * T_3[b,f,n,j]  (cost 1600)
    rote::YAxpBy(-0.5, T_3, 1.0, X_sum);

    // X[b,m,e,j] += -1 * v_3[f,e,m,n] * X_sum[b,f,n,j]  (cost 64000)
    rote::LocalContractAndLocalEliminate(-1.0, v_3.LockedTensor(), ew::letters("abcd"), false,
        X_sum.LockedTensor(), ew::letters("cdef"), false, 1.0,
        X.Tensor(), ew::letters("abef"), false);
    v_3.EmptyData();
    X_sum.EmptyData();

    // X_2 = X, stored in the order (0,1,2,3)  (cost 200)
    ew::RoteTemporary X_2{grid, {8, 5, 8, 5}, "[(0),(),(),()]"};
    rote::Permute(X, X_2);
    X.EmptyData();

    // X_2[b,m,e,j] += -1 * u_2[m,n,j,e] * t_4[b,n]  (cost 8000)
    rote::LocalContractAndLocalEliminate(-1.0, t_4.LockedTensor(), ew::letters("ab"), false,
        u_2.LockedTensor(), ew::letters("bcde"), false, 1.0,
        X_2.Tensor(), ew::letters("acde"), false);

    // X_2[b,m,e,j] += r_2[b,m,e,f] * t_2[f,j]  (cost 12800)
    rote::LocalContractAndLocalEliminate(1.0, r_2.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("de"), false, 1.0, X_2.Tensor(), ew::letters("abce"), false);

    // X_3 = X_2, stored in the order (1,2,0,3)  (cost 200)
    ew::RoteTemporary X_3{grid, {8, 5, 8, 5}, "[(0),(),(),()]", {1, 2, 0, 3}};
    rote::Permute(X_2, X_3);
    X_2.EmptyData();

    // allocate Z1[*,0,*,*]  (cost 800)
    ew::RoteTemporary Z1{grid, {8, 8, 5, 5}, "[(),(0),(),()]", {0, 2, 1, 3}};

    // Z1[a,b,i,j] = X_3[b,m,e,j] * T_2[a,e,m,i]  (cost 64000)
    rote::LocalContractAndLocalEliminate(1.0, T_2.LockedTensor(), ew::letters("abcd"), false,
        X_3.LockedTensor(), ew::letters("cdef"), false, 0.0, Z1.Tensor(), ew::letters("abef"), false);
    X_3.EmptyData();

    // allocate Z2[*,0,*,*]  (cost 800)
    ew::RoteTemporary Z2{grid, {8, 8, 5, 5}, "[(),(0),(),()]", {0, 2, 1, 3}};

    // Z2[a,b,i,j] = -0.5 * Z1[a,b,i,j] - Z1[a,b,j,i]  (cost 1600)
    ew::assign(ew::at(Z2, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return -0.5 * x0 - x1; },
        ew::at(Z1, {0, 1, 2, 3}), ew::at(Z1, {0, 1, 3, 2}));
    Z1.EmptyData();

    // allocate W[0,*,*,*]  (cost 800)
    ew::RoteTemporary W{grid, {8, 5, 5, 8}, "[(0),(),(),()]"};

    // W[b,m,j,e] = 2 * w_2[b,m,j,e] - x_2[b,m,e,j]  (cost 1600)
    ew::assign(ew::at(W, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return 2.0 * x0 - x1; },
        ew::at(w_2, {0, 1, 2, 3}), ew::at(x_2, {0, 1, 3, 2}));

    // W_sum_6 = W_sum_3, stored in the order (0,2,1,3)  (cost 400)
    ew::RoteTemporary W_sum_6{grid, {8, 8, 5, 5}, "[(),(),(),()]", {0, 2, 1, 3}};
    rote::Permute(W_sum_3, W_sum_6);

    // allocate W_sum_7[0,*,*,*]  (cost 800)
    ew::RoteTemporary W_sum_7{grid, {8, 8, 5, 5}, "[(0),(),(),()]", {0, 3, 1, 2}};

    // W_sum_7[b,f,n,j] = 0.5 * T_3[b,f,n,j]  (cost 800)
    rote::YAxpBy(0.5, T_3, 0.0, W_sum_7);

    // W_sum_7[b,f,n,j] += -1 * tau_4[b,f,n,j]  (cost 1600)
    rote::YAxpBy(-1.0, tau_4, 1.0, W_sum_7);
    tau_4.EmptyData();

    // W_sum_7[b,f,n,j] += T_3[b,f,j,n]  (cost 1600)
    ew::assign(ew::at(W_sum_7, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x1 + x0; }, ew::at(T_3, {0, 1, 3, 2}),
        ew::at(W_sum_7, {0, 1, 2, 3}));

    // allocate W_product[0,*,*,*]  (cost 800)
    ew::RoteTemporary W_product{grid, {8, 5, 5, 8}, "[(0),(),(),()]", {0, 2, 3, 1}};

    // W_product[b,m,j,e] = W_sum_6[f,e,n,m] * W_sum_7[b,f,n,j]  (cost 64000)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_7.LockedTensor(), ew::letters("abcd"), false,
        W_sum_6.LockedTensor(), ew::letters("cdef"), false, 0.0,
        W_product.Tensor(), ew::letters("abef"), false);
    W_sum_7.EmptyData();
    W_sum_6.EmptyData();

    // W[b,m,j,e] += W_product[b,m,j,e]  (cost 1600)
    rote::YAxpBy(1.0, W_product, 1.0, W);
    W_product.EmptyData();

    // W[b,m,j,e] += -1 * W_sum_4[n,m,j,e] * t_4[b,n]  (cost 8000)
    rote::LocalContractAndLocalEliminate(-1.0, t_4.LockedTensor(), ew::letters("ab"), false,
        W_sum_4.LockedTensor(), ew::letters("bcde"), false, 1.0,
        W.Tensor(), ew::letters("acde"), false);
    W_sum_4.EmptyData();

    // W_2 = W, stored in the order (0,1,3,2)  (cost 200)
    ew::RoteTemporary W_2{grid, {8, 5, 5, 8}, "[(0),(),(),()]", {0, 1, 3, 2}};
    rote::Permute(W, W_2);
    W.EmptyData();

    // W_2[b,m,j,e] += W_sum[b,m,f,e] * t_2[f,j]  (cost 12800)
    rote::LocalContractAndLocalEliminate(1.0, W_sum.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("de"), false, 1.0, W_2.Tensor(), ew::letters("abce"), false);
    W_sum.EmptyData();

    // W_3 = W_2, stored in the order (1,3,0,2)  (cost 200)
    ew::RoteTemporary W_3{grid, {8, 5, 5, 8}, "[(0),(),(),()]", {1, 3, 0, 2}};
    rote::Permute(W_2, W_3);
    W_2.EmptyData();

    // Z2[a,b,i,j] += 0.5 * W_3[b,m,j,e] * z_sum[a,e,i,m]  (cost 64000)
    rote::LocalContractAndLocalEliminate(0.5, z_sum.LockedTensor(), ew::letters("abcd"), false,
        W_3.LockedTensor(), ew::letters("cdef"), false, 1.0, Z2.Tensor(), ew::letters("abef"), false);
    z_sum.EmptyData();
    W_3.EmptyData();

    // Z2_2 = Z2, stored in the order (0,1,3,2)  (cost 200)
    ew::RoteTemporary Z2_2{grid, {8, 8, 5, 5}, "[(),(0),(),()]", {0, 1, 3, 2}};
    rote::Permute(Z2, Z2_2);
    Z2.EmptyData();

    // T_5[*,0,*,*] = T_2[*,*,*,*]  (cost 200)
    ew::RoteTemporary T_5{grid, {8, 8, 5, 5}, "[(),(0),(),()]", {0, 1, 3, 2}};
    ew::copyLocal(T_5, T_2);

    // Z2_2[a,b,i,j] += -1 * G[m,i] * T_5[a,b,m,j]  (cost 8000)
    rote::LocalContractAndLocalEliminate(-1.0, T_5.LockedTensor(), ew::letters("abcd"), false,
        G.LockedTensor(), ew::letters("de"), false, 1.0, Z2_2.Tensor(), ew::letters("abce"), false);
    T_5.EmptyData();
    G.EmptyData();

    // Z2_3 = Z2_2, stored in the order (0,1,2,3)  (cost 200)
    ew::RoteTemporary Z2_3{grid, {8, 8, 5, 5}, "[(),(0),(),()]"};
    rote::Permute(Z2_2, Z2_3);
    Z2_2.EmptyData();

    // W_sum_8 = W_sum_3, stored in the order (0,1,2,3)  (cost 400)
    ew::RoteTemporary W_sum_8{grid, {8, 8, 5, 5}, "[(),(),(),()]"};
    rote::Permute(W_sum_3, W_sum_8);
    W_sum_3.EmptyData();

    // allocate F[0,*]  (cost 32)
    ew::RoteTemporary F{grid, {8, 8}, "[(0),()]", {1, 0}};

    // F[a,e] = -1 * W_sum_8[e,f,m,n] * T_3[a,f,m,n]  (cost 12800)
    rote::LocalContractAndLocalEliminate(-1.0, W_sum_8.LockedTensor(), ew::letters("abcd"), false,
        T_3.LockedTensor(), ew::letters("bcde"), false, 0.0, F.Tensor(), ew::letters("ae"), false);
    T_3.EmptyData();

    // F_2 = F, stored in the order (0,1)  (cost 8)
    ew::RoteTemporary F_2{grid, {8, 8}, "[(0),()]"};
    rote::Permute(F, F_2);
    F.EmptyData();

    // F_2[a,e] += W_sum_2[a,m,e,f] * t_2[f,m]  (cost 2560)
    rote::LocalContractAndLocalEliminate(1.0, W_sum_2.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("cd"), false, 1.0, F_2.Tensor(), ew::letters("ab"), false);
    W_sum_2.EmptyData();

    // F_2[a,e] += -1 * H[m,e] * t_4[a,m]  (cost 320)
    rote::LocalContractAndLocalEliminate(-1.0, t_4.LockedTensor(), ew::letters("ab"), false,
        H.LockedTensor(), ew::letters("bc"), false, 1.0, F_2.Tensor(), ew::letters("ac"), false);
    t_4.EmptyData();
    H.EmptyData();

    // F_3[*,*] = F_2[0,*]  (cost 123224)
    ew::RoteTemporary F_3{grid, {8, 8}, "[(),()]"};
    F_3.AllGatherRedistFrom(F_2, ew::modes({0}));
    F_2.EmptyData();

    // T_6[*,0,*,*] = T_2[*,*,*,*]  (cost 200)
    ew::RoteTemporary T_6{grid, {8, 8, 5, 5}, "[(),(0),(),()]"};
    T_6.LocalRedistFrom(T_2);
    T_2.EmptyData();

    // Z2_3[a,b,i,j] += F_3[a,e] * T_6[e,b,i,j]  (cost 12800)
    rote::LocalContractAndLocalEliminate(1.0, F_3.LockedTensor(), ew::letters("ab"), false,
        T_6.LockedTensor(), ew::letters("bcde"), false, 1.0,
        Z2_3.Tensor(), ew::letters("acde"), false);
    F_3.EmptyData();
    T_6.EmptyData();

    // allocate P[*,*,*,0]  (cost 500)
    ew::RoteTemporary P{grid, {5, 5, 5, 8}, "[(),(),(),(0)]", {3, 2, 0, 1}};

    // P[j,i,m,b] = x_2[b,m,e,j] * t_2[e,i]  (cost 8000)
    rote::LocalContractAndLocalEliminate(1.0, x_2.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("de"), false, 0.0, P.Tensor(), ew::letters("abce"), false);
    x_2.EmptyData();

    // P_2 = P, stored in the order (3,2,1,0)  (cost 125)
    ew::RoteTemporary P_2{grid, {5, 5, 5, 8}, "[(),(),(),(0)]", {3, 2, 1, 0}};
    rote::Permute(P, P_2);
    P.EmptyData();

    // u_4[*,*,*,0] = u_2[*,*,*,*]  (cost 125)
    ew::RoteTemporary u_4{grid, {5, 5, 5, 8}, "[(),(),(),(0)]"};
    u_4.LocalRedistFrom(u_2);

    // P_2[j,i,m,b] += u_4[j,i,m,b]  (cost 500)
    rote::YAxpBy(1.0, u_4, 1.0, P_2);
    u_4.EmptyData();

    // P_2[j,i,m,b] += w_2[b,m,i,e] * t_2[e,j]  (cost 8000)
    rote::LocalContractAndLocalEliminate(1.0, w_2.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("de"), false, 1.0, P_2.Tensor(), ew::letters("abce"), false);
    w_2.EmptyData();

    // P_3 = P_2, stored in the order (2,3,1,0)  (cost 125)
    ew::RoteTemporary P_3{grid, {5, 5, 5, 8}, "[(),(),(),(0)]", {2, 3, 1, 0}};
    rote::Permute(P_2, P_3);
    P_2.EmptyData();

    // r_3 = r_2, stored in the order (1,0,2,3)  (cost 320)
    ew::RoteTemporary r_3{grid, {8, 5, 8, 8}, "[(0),(),(),()]", {1, 0, 2, 3}};
    rote::Permute(r_2, r_3);

    // P_3[j,i,m,b] += r_3[b,m,e,f] * tau_2[e,f,i,j]  (cost 64000)
    rote::LocalContractAndLocalEliminate(1.0, r_3.LockedTensor(), ew::letters("abcd"), false,
        tau_2.LockedTensor(), ew::letters("cdef"), false, 1.0,
        P_3.Tensor(), ew::letters("abef"), false);
    r_3.EmptyData();

    // P_4 = P_3, stored in the order (2,3,0,1)  (cost 125)
    ew::RoteTemporary P_4{grid, {5, 5, 5, 8}, "[(),(),(),(0)]", {2, 3, 0, 1}};
    rote::Permute(P_3, P_4);
    P_3.EmptyData();

    // Z2_3[a,b,i,j] += -1 * P_4[i,j,m,b] * t_2[a,m]  (cost 8000)
    rote::LocalContractAndLocalEliminate(-1.0, t_2.LockedTensor(), ew::letters("ab"), false,
        P_4.LockedTensor(), ew::letters("bcde"), false, 1.0,
        Z2_3.Tensor(), ew::letters("acde"), false);
    P_4.EmptyData();

    // Z2_4 = Z2_3, stored in the order (3,0,1,2)  (cost 200)
    ew::RoteTemporary Z2_4{grid, {8, 8, 5, 5}, "[(),(0),(),()]", {3, 0, 1, 2}};
    rote::Permute(Z2_3, Z2_4);
    Z2_3.EmptyData();

    // r_4[*,*,*,0] = r_2[0,*,*,*]  (cost 184640)
    ew::RoteTemporary r_4{grid, {8, 5, 8, 8}, "[(),(),(),(0)]", {1, 2, 3, 0}};
    r_4.AllToAllRedistFrom(r_2, ew::modes({0}));
    r_2.EmptyData();

    // Z2_4[a,b,i,j] += r_4[e,j,a,b] * t_2[e,i]  (cost 12800)
    rote::LocalContractAndLocalEliminate(1.0, r_4.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("de"), false, 1.0, Z2_4.Tensor(), ew::letters("abce"), false);
    r_4.EmptyData();

    // Z2_5[0,*,*,*] = Z2_4[*,0,*,*]  (cost 160400)
    ew::RoteTemporary Z2_5{grid, {8, 8, 5, 5}, "[(0),(),(),()]", {1, 3, 0, 2}};
    Z2_5.AllToAllRedistFrom(Z2_4, ew::modes({0}));

    // allocate Z[0,*,*,*]  (cost 800)
    ew::RoteTemporary Z{grid, {8, 8, 5, 5}, "[(0),(),(),()]"};

    // Z[a,b,i,j] = Z2_5[a,b,i,j] + Z2_4[b,a,j,i]  (cost 1600)
    ew::assign(ew::at(Z, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 + x1; }, ew::at(Z2_5, {0, 1, 2, 3}),
        ew::at(Z2_4, {1, 0, 3, 2}));
    Z2_5.EmptyData();
    Z2_4.EmptyData();

    // Z_2[0,1,*,*] = Z[0,*,*,*]  (cost 75)
    ew::RoteTemporary Z_2{grid, {8, 8, 5, 5}, "[(0),(1),(),()]"};
    Z_2.LocalRedistFrom(Z);
    Z.EmptyData();

    // Z_2[a,b,i,j] += y[a,b,e,f] * tau_2[e,f,i,j]  (cost 38400)
    rote::LocalContractAndLocalEliminate(1.0, y.LockedTensor(), ew::letters("abcd"), false,
        tau_2.LockedTensor(), ew::letters("cdef"), false, 1.0,
        Z_2.Tensor(), ew::letters("abef"), false);

    // allocate Q1[0,1,*,*]  (cost 150)
    ew::RoteTemporary Q1{grid, {5, 5, 5, 5}, "[(0),(1),(),()]"};

    // Q1[m,n,i,j] = u[m,n,i,e] * t_2[e,j]  (cost 2400)
    rote::LocalContractAndLocalEliminate(1.0, u.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("de"), false, 0.0, Q1.Tensor(), ew::letters("abce"), false);

    // u_5[1,0,*,*] = u_2[*,*,*,*]  (cost 60)
    ew::RoteTemporary u_5{grid, {5, 5, 5, 8}, "[(1),(0),(),()]"};
    u_5.LocalRedistFrom(u_2);
    u_2.EmptyData();

    // allocate Q1_2[1,0,*,*]  (cost 150)
    ew::RoteTemporary Q1_2{grid, {5, 5, 5, 5}, "[(1),(0),(),()]"};

    // Q1_2[m,n,i,j] = u_5[m,n,i,e] * t_2[e,j]  (cost 2400)
    rote::LocalContractAndLocalEliminate(1.0, u_5.LockedTensor(), ew::letters("abcd"), false,
        t_2.LockedTensor(), ew::letters("de"), false, 0.0, Q1_2.Tensor(), ew::letters("abce"), false);
    u_5.EmptyData();
    t_2.EmptyData();

    // allocate Q[0,1,*,*]  (cost 150)
    ew::RoteTemporary Q{grid, {5, 5, 5, 5}, "[(0),(1),(),()]"};

    // Q[m,n,i,j] = Q1[m,n,i,j] + Q1_2[n,m,j,i]  (cost 300)
    rote::YAxpPx(1.0, Q1, 1.0, Q1_2, rote::Permutation{1, 0, 3, 2}, Q);
    Q1.EmptyData();
    Q1_2.EmptyData();

    // v_4[*,*,0,1] = v_2[*,*,*,*]  (cost 96)
    ew::RoteTemporary v_4{grid, {8, 8, 5, 5}, "[(),(),(0),(1)]", {2, 3, 0, 1}};
    ew::copyLocal(v_4, v_2);
    v_2.EmptyData();

    // Q[m,n,i,j] += v_4[e,f,m,n] * tau_2[e,f,i,j]  (cost 19200)
    rote::LocalContractAndLocalEliminate(1.0, v_4.LockedTensor(), ew::letters("abcd"), false,
        tau_2.LockedTensor(), ew::letters("cdef"), false, 1.0,
        Q.Tensor(), ew::letters("abef"), false);
    v_4.EmptyData();

    // Q[m,n,i,j] += q[m,n,i,j]  (cost 150)
    rote::YAxpBy(1.0, q, 1.0, Q);

    // Q_2[*,*,*,*] = Q[0,1,*,*]  (cost 412266)
    ew::RoteTemporary Q_2{grid, {5, 5, 5, 5}, "[(),(),(),()]"};
    Q_2.AllGatherRedistFrom(Q, ew::modes({0, 1}));
    Q.EmptyData();

    // tau_5[0,1,*,*] = tau_2[*,*,*,*]  (cost 75)
    ew::RoteTemporary tau_5{grid, {8, 8, 5, 5}, "[(0),(1),(),()]"};
    tau_5.LocalRedistFrom(tau_2);

    // Z_2[a,b,i,j] += Q_2[m,n,i,j] * tau_5[a,b,m,n]  (cost 15000)
    rote::LocalContractAndLocalEliminate(1.0, tau_5.LockedTensor(), ew::letters("abcd"), false,
        Q_2.LockedTensor(), ew::letters("cdef"), false, 1.0,
        Z_2.Tensor(), ew::letters("abef"), false);
    tau_5.EmptyData();
    Q_2.EmptyData();

    // Z_2[a,b,i,j] += v[a,b,i,j]  (cost 300)
    rote::YAxpBy(1.0, v, 1.0, Z_2);

    // allocate T_next_sum[*,*,0,1]  (cost 300)
    ew::RoteTemporary T_next_sum{grid, {5, 5, 8, 8}, "[(),(),(0),(1)]"};

    // T_next_sum[i,j,a,b] = eps_o_2[i] + eps_o_2[j]  (cost 300)
    ew::assign(ew::at(T_next_sum, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 + x1; }, ew::at(eps_o_2, {0}),
        ew::at(eps_o_2, {1}));
    eps_o_2.EmptyData();

    // T_next_sum[i,j,a,b] += -1 * eps_v_3[a]  (cost 300)
    ew::assign(ew::at(T_next_sum, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x1 - x0; }, ew::at(eps_v_3, {2}),
        ew::at(T_next_sum, {0, 1, 2, 3}));
    eps_v_3.EmptyData();

    // eps_v_4[1] = eps_v_2[*]  (cost 0.75)
    ew::RoteTemporary eps_v_4{grid, {8}, "[(1)]"};
    eps_v_4.LocalRedistFrom(eps_v_2);
    eps_v_2.EmptyData();

    // T_next_sum[i,j,a,b] += -1 * eps_v_4[b]  (cost 300)
    ew::assign(ew::at(T_next_sum, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x1 - x0; }, ew::at(eps_v_4, {3}),
        ew::at(T_next_sum, {0, 1, 2, 3}));
    eps_v_4.EmptyData();

    // T_next[a,b,i,j] = Z_2[a,b,i,j] / T_next_sum[i,j,a,b]  (cost 300)
    ew::assign(ew::at(T_next, {0, 1, 2, 3}),
        [](double x0, double x1) EGGWRIGHT_INLINE { return x0 / x1; }, ew::at(Z_2, {0, 1, 2, 3}),
        ew::at(T_next_sum, {2, 3, 0, 1}));
    Z_2.EmptyData();
    T_next_sum.EmptyData();

    // E = W_sum_8[a,b,i,j] * tau_2[a,b,i,j]  (cost 3200)
    rote::LocalContractAndLocalEliminate(1.0, tau_2.LockedTensor(), ew::letters("abcd"), false,
        W_sum_8.LockedTensor(), ew::letters("abcd"), false, 0.0, E.Tensor(), ew::letters(""), false);
    tau_2.EmptyData();
    W_sum_8.EmptyData();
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
    {2, 3},
    {
      {"T", "T.npy", {8, 8, 5, 5}, {{0}, {1}, {}, {}}},
      {"t", "t.npy", {8, 5}, {{0}, {1}}},
      {"w", "w.npy", {8, 5, 5, 8}, {{0}, {1}, {}, {}}},
      {"x", "x.npy", {8, 5, 8, 5}, {{0}, {1}, {}, {}}},
      {"v", "v.npy", {8, 8, 5, 5}, {{0}, {1}, {}, {}}},
      {"u", "u.npy", {5, 5, 5, 8}, {{0}, {1}, {}, {}}},
      {"r", "r.npy", {8, 5, 8, 8}, {{0}, {1}, {}, {}}},
      {"q", "q.npy", {5, 5, 5, 5}, {{0}, {1}, {}, {}}},
      {"y", "y.npy", {8, 8, 8, 8}, {{0}, {1}, {}, {}}},
      {"eps_o", "eps_o.npy", {5}, {{0, 1}}},
      {"eps_v", "eps_v.npy", {8}, {{0, 1}}},
    },
    {
      {"t_next", "t_next.npy", {8, 5}, {{0}, {1}}},
      {"T_next", "T_next.npy", {8, 8, 5, 5}, {{0}, {1}, {}, {}}},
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
