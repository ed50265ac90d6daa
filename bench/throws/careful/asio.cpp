// Sends its arguments to a server of its own on the loopback interface, which doubles numbers, with asio.
// The planted bug runs the server's handlers in a thread that catches nothing.
#include <asio.hpp>
#include <chrono>
#include <iostream>
#include <memory>
#include <string>
#include <thread>

using asio::ip::tcp;

class Session : public std::enable_shared_from_this<Session> {
public:
    explicit Session(tcp::socket socket) : socket_(std::move(socket)), deadline_(socket_.get_executor()) {}

    void read()
    {
        auto self = shared_from_this();
        deadline_.expires_after(std::chrono::seconds(5));
        deadline_.async_wait([this, self](std::error_code error) {
            if (!error)
                socket_.close(error);
        });
        asio::async_read_until(socket_, asio::dynamic_buffer(input_, 1024), '\n',
                               [this, self](std::error_code error, std::size_t length) {
                                   deadline_.cancel();
                                   if (!error)
                                       answer(length);
                               });
    }

private:
    void answer(std::size_t length)
    {
        output_ = std::to_string(2LL * std::stoi(input_.substr(0, length))) + "\n"; // aborts with the bug
        input_.erase(0, length);
        asio::async_write(socket_, asio::buffer(output_),
                          [this, self = shared_from_this()](std::error_code error, std::size_t) {
                              if (!error)
                                  read();
                          });
    }

    tcp::socket socket_;
    asio::steady_timer deadline_;
    std::string input_, output_;
};

class Server {
public:
    Server() : acceptor_(context_, tcp::endpoint(asio::ip::address_v4::loopback(), 0))
    {
        accept();
        thread_ = std::thread([this] { run(); });
    }

    ~Server()
    {
        context_.stop();
        thread_.join();
    }

    tcp::endpoint endpoint() const { return acceptor_.local_endpoint(); }

private:
    void accept()
    {
        acceptor_.async_accept([this](std::error_code error, tcp::socket socket) {
            accept();
            if (!error)
                std::make_shared<Session>(std::move(socket))->read();
        });
    }

    void run()
    {
#ifdef PLANTED_BUG
        context_.run();
#else
        for (;;) {
            try {
                context_.run();
                return;
            } catch (const std::exception &error) {
                std::cerr << "server: " << error.what() << '\n';
            }
        }
#endif
    }

    asio::io_context context_;
    tcp::acceptor acceptor_;
    std::thread thread_;
};

int main(int argc, char **argv)
{
    try {
        Server server;
        asio::io_context context;
        tcp::socket socket(context);
        socket.connect(server.endpoint());
        for (int i = 1; i < argc; i++) {
            asio::write(socket, asio::buffer(std::string(argv[i]) + "\n"));
            std::string reply;
            asio::read_until(socket, asio::dynamic_buffer(reply), '\n');
            std::cout << reply;
        }
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
